// An esbuild plugin that leaves out of the bundle the parts of Ink that the console never calls.
import { join } from 'node:path';

const TEXT_LIBRARIES = /^(string-width|widest-line|wrap-ansi|slice-ansi|cli-truncate|@alcalzone\/ansi-tokenize)$/;

export const leanInk = {
  name: 'lean-ink',
  setup(build) {
    build.onResolve({ filter: /^react-devtools-core$/ }, () => ({
      path: join(import.meta.dirname, 'no-devtools.mjs'),
    }));
    build.onResolve({ filter: TEXT_LIBRARIES }, ({ importer }) =>
      importer.includes('/node_modules/ink/') ? { path: join(import.meta.dirname, 'no-ink-text.mjs') } : undefined,
    );
    // Ink does not declare that its exports may be dropped one by one.
    build.onResolve({ filter: /^\.\// }, ({ importer, path, resolveDir }) =>
      importer.endsWith('/node_modules/ink/build/index.js')
        ? { path: join(resolveDir, path), sideEffects: false }
        : undefined,
    );
  },
};
