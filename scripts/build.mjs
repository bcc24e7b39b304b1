// Bundles every src/**/NAME.main.ts into dist/NAME.js. With --keep, chunks of earlier builds stay,
// so that a ccloop already running from dist/ can still load them.
import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';
import writeFileAtomic from 'write-file-atomic';
import { licenceNotices } from './build-notices.mjs';
import { leanConf } from './lean-conf.mjs';
import { leanInk } from './lean-ink.mjs';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

const programs = readdirSync(join(root, 'src'), { recursive: true })
  .filter((file) => file.endsWith('.main.ts'))
  .map((file) => ({ in: join(root, 'src', file), out: basename(file, '.main.ts') }));

const isRunner = ({ out }) => out === 'runner';
const common = {
  absWorkingDir: root,
  outdir: dist,
  bundle: true,
  platform: 'node',
  target: 'node20',
  minify: true,
  write: false,
};

const { outputFiles, metafile } = await build({
  ...common,
  entryPoints: programs.filter((program) => !isRunner(program)),
  splitting: true,
  format: 'esm',
  metafile: true,
  // These load workers and data files from their own folders, so users install them. Every other library is bundled,
  // and is therefore among the devDependencies.
  external: Object.keys(dependencies),
  plugins: [leanInk, leanConf],
  define: { 'process.env.NODE_ENV': '"production"', __filename: 'import.meta.filename' },
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
}).catch(() => process.exit(1));

// One file, because a runner may outlive an upgrade that removes chunks. CommonJS, because that starts sooner.
const runner = await build({
  ...common,
  entryPoints: programs.filter(isRunner),
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
}).catch(() => process.exit(1));

outputFiles.push(...runner.outputFiles);
outputFiles.push({ path: join(dist, 'THIRD-PARTY-NOTICES.txt'), text: licenceNotices(root, metafile) });

mkdirSync(dist, { recursive: true });
const isProgram = (file) => programs.some(({ out }) => basename(file.path) === `${out}.js`);
for (const file of outputFiles.toSorted((a, b) => isProgram(a) - isProgram(b))) {
  writeFileAtomic.sync(file.path, file.text, { mode: isProgram(file) ? 0o755 : 0o644, fsync: false });
}

if (!process.argv.includes('--keep')) {
  const current = new Set(outputFiles.map((file) => basename(file.path)));
  for (const name of readdirSync(dist)) if (!current.has(name)) rmSync(join(dist, name), { recursive: true });
}
