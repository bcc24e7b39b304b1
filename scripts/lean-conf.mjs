// An esbuild plugin that leaves out of the bundle the parts of conf that ccloop does not want in every command.

/** zod checks config.json, and loading conf's libraries for `schema` and `migrations` would slow every start. */
const REFUSE = `function refuse() { throw new Error("conf is bundled without its schemas and migrations."); }
export { refuse as default, refuse as Ajv2020 };`;

/**
 * As it is imported, when-exit starts to catch signals and send them again, so that one Ctrl-C counts as two. It is
 * there to remove half-written files, and conf's writes are synchronous: no signal handler can come upon one.
 */
const DO_NOTHING = 'export default function whenExit() {}';

export const leanConf = {
  name: 'lean-conf',
  setup(build) {
    const replace = (filter, inPackage, pluginData) =>
      build.onResolve({ filter }, ({ importer, path }) =>
        importer.includes(`/node_modules/${inPackage}/`) ? { path, namespace: 'lean-conf', pluginData } : undefined,
      );
    replace(/^(ajv\/|ajv-formats$|semver$)/, 'conf', REFUSE);
    replace(/^when-exit$/, 'atomically', DO_NOTHING);
    build.onLoad({ filter: /./, namespace: 'lean-conf' }, ({ pluginData }) => ({ contents: pluginData }));
  },
};
