// Node 20 runs no TypeScript, and the benchmarks share the tests' TypeScript set-up. So bundle main.ts, then run it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { externalPackages } from '../scripts/external-packages.mjs';

const outfile = join(import.meta.dirname, '../node_modules/.cache/ccloop-bench.mjs');

/** Modules find the files beside them by their own address, which a bundle would change. */
const keepAddresses = ({ path }) => ({
  contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', JSON.stringify(pathToFileURL(path))),
  loader: 'ts',
});

await build({
  entryPoints: [join(import.meta.dirname, 'main.ts')],
  outfile,
  bundle: true,
  format: 'esm',
  platform: 'node',
  ...externalPackages,
  plugins: [{ name: 'addresses', setup: (bundler) => bundler.onLoad({ filter: /\.(ts|mjs)$/ }, keepAddresses) }],
});
await import(pathToFileURL(outfile));
