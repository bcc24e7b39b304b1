// Runs the reliability trials of test/chaos on a copy of the product, built in a scratch folder.
// With --break each copy lacks one guard, and its trial must fail.
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Argument, InvalidArgumentError, program } from 'commander';
import { build } from 'esbuild';
import { BREAKS } from '../test/chaos/breaks.mjs';
import { externalPackages } from './external-packages.mjs';

const root = join(import.meta.dirname, '..');
const NAMES = [...new Set(BREAKS.map(({ trial }) => trial))];

program
  .name('npm run chaos --')
  .addArgument(new Argument('[trials...]', 'all of them, unless some are named').choices(NAMES))
  .option('--seed <n>', 'fixes the faults; the scheduling of processes still varies', positive, 1)
  .option('--scale <f>', 'multiplies the counts', positive)
  .option('--break', 'take out the guard that each trial tests, and expect the trial to fail')
  .parse();
const { seed, scale, break: breaking } = program.opts();
const names = program.args.length > 0 ? program.args : NAMES;

const verdicts = breaking ? await breakGuards() : await runTrials();
console.log(verdicts.map(({ text }) => text).join('\n'));
process.exitCode = verdicts.every(({ good }) => good) ? 0 : 1;

function runTrials() {
  return withCopy(undefined, async (copy) => {
    const verdicts = [];
    for (const name of names) {
      const { failures, skipped, seconds } = await runTrial(copy, { name, seed, scale: scale ?? 1 });
      const good = failures.length === 0;
      verdicts.push({
        good,
        text: `${name.padEnd(9)} ${skipped ? 'skipped' : good ? 'holds' : 'FAILED'} (${seconds} s)`,
      });
    }
    return verdicts;
  });
}

async function breakGuards() {
  const verdicts = [];
  for (const cut of BREAKS.filter(({ trial }) => names.includes(trial))) {
    console.log(`Without the guard that ${cut.guard}:`);
    // Failing is what is wanted here, so the evidence goes with the copy.
    const { failures, skipped } = await withCopy(cut, (copy) =>
      runTrial(copy, { name: cut.trial, seed, scale: scale ?? cut.scale }, { TMPDIR: copy }),
    );
    const noticed = failures.includes(cut.fails);
    const verdict = skipped ? 'skipped' : noticed ? 'fails, as it must,' : 'DID NOT FAIL as it must';
    verdicts.push({ good: noticed || skipped, text: `${cut.trial.padEnd(9)} ${verdict} without: ${cut.guard}` });
  }
  return verdicts;
}

async function runTrial(copy, request, env = {}) {
  const began = Date.now();
  let result = { failures: ['a crash of the trial'] };
  const child = fork(join(copy, 'run-trial.mjs'), [JSON.stringify(request)], { env: { ...process.env, ...env } });
  child.on('message', (message) => {
    result = message;
  });
  await once(child, 'close');
  console.log();
  return { ...result, seconds: Math.round((Date.now() - began) / 1000) };
}

async function withCopy(cut, use) {
  const copy = realpathSync(mkdtempSync(join(tmpdir(), 'chaos-')));
  try {
    for (const part of ['package.json', 'tsconfig.json', 'scripts', 'src', 'test']) {
      cpSync(join(root, part), join(copy, part), { recursive: true });
    }
    symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));
    if (cut) removeGuard(copy, cut);
    execFileSync(process.execPath, [join(copy, 'scripts/build.mjs')], { stdio: 'inherit' });
    await bundleTrials(copy);
    return await use(copy);
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

function removeGuard(copy, { file, text, becomes }) {
  const around = readFileSync(join(copy, file), 'utf8').split(text);
  if (around.length !== 2) throw new Error(`${file} must hold this once: ${text}\nFix test/chaos/breaks.mjs.`);
  writeFileSync(join(copy, file), around.join(becomes));
}

/** Node 20 runs no TypeScript. In the bundle each module still knows where its own file is. */
function bundleTrials(copy) {
  const inPlace = ({ path }) => ({
    loader: 'ts',
    contents: readFileSync(path, 'utf8')
      .replaceAll('import.meta.dirname', JSON.stringify(dirname(path)))
      .replace(/(?<!')import\.meta\.url/g, JSON.stringify(pathToFileURL(path))),
  });
  return build({
    entryPoints: [join(copy, 'test/chaos/run-trial.ts')],
    outfile: join(copy, 'run-trial.mjs'),
    bundle: true,
    ...externalPackages,
    format: 'esm',
    platform: 'node',
    plugins: [{ name: 'in-place', setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, inPlace) }],
  });
}

function positive(text) {
  if (!(Number(text) > 0 && Number.isFinite(Number(text)))) throw new InvalidArgumentError('Give a number above 0.');
  return Number(text);
}
