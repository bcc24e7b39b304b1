// An esbuild plugin that leaves out of the bundle the libraries behind conf's `schema` and `migrations`. zod checks
// config.json, and every command would pay for loading them.
const REFUSE = `function refuse() { throw new Error("conf is bundled without its schemas and migrations."); }
export { refuse as default, refuse as Ajv2020 };`;

export const leanConf = {
  name: 'lean-conf',
  setup(build) {
    build.onResolve({ filter: /^(ajv\/|ajv-formats$|semver$)/ }, ({ importer }) =>
      importer.includes('/node_modules/conf/') ? { path: 'unused', namespace: 'lean-conf' } : undefined,
    );
    build.onLoad({ filter: /^unused$/, namespace: 'lean-conf' }, () => ({ contents: REFUSE }));
  },
};
