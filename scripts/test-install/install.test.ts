// Installs HEAD in each way that the README gives, and uses the result. It needs the npm registry, so it is
// `npm run test:install` and no part of `npm test`. What is not committed is not tested.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { scenario } from '../../test/support/scenario.ts';

const ROOT = join(import.meta.dirname, '../..');
/** What npm needs of this shell to reach the registry. The rest of the environment is built from nothing. */
const FOR_NPM = /^(?:npm_config_(?:cache|userconfig|globalconfig|registry)|node_extra_ca_certs|(?:https?|no)_proxy)$/i;
const DEMO_ENDED = /No terminal[\s\S]*Ready to merge/;

test('a tarball works when installed globally', async () => {
  const { world, run, clone } = await freshClone();
  await run(clone, 'npm', 'ci');
  writeFileSync(join(clone, 'dist/chunk-STALE.js'), '');
  await run(clone, 'npm', 'pack', '--pack-destination', world.root);
  rmSync(clone, { recursive: true });
  const tarball = readdirSync(world.root).find((name) => name.endsWith('.tgz'));
  const prefix = join(world.root, 'prefix');
  await run(world.root, 'npm', 'install', '--global', '--prefix', prefix, `./${tarball}`);

  const installed = join(prefix, 'lib/node_modules/ccloop');
  expect(readdirSync(join(installed, 'dist'))).not.toContain('chunk-STALE.js');
  expect(readdirSync(join(installed, 'node_modules'))).not.toContain('ink');
  await expectToWork(world, join(prefix, 'bin/ccloop'), installed);
});

test('a git URL works when installed into another project', async () => {
  const { world, run, clone } = await freshClone();
  const project = join(world.root, 'project');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{"private": true}');
  await run(project, 'npm', 'install', `git+${pathToFileURL(clone)}`);
  rmSync(clone, { recursive: true });

  await expectToWork(world, join(project, 'node_modules/.bin/ccloop'), join(project, 'node_modules/ccloop'));
});

test('npm start on a fresh clone installs what it needs', async () => {
  const { run, clone } = await freshClone();
  expect(await run(clone, 'npm', 'start')).toMatch(DEMO_ENDED);
});

test('so does npm test', async () => {
  const { run, clone } = await freshClone();
  expect(await run(clone, 'npm', 'test', '--', 'test/ledger')).toMatch(/Tests +\d+ passed/);
});

async function freshClone() {
  const world = await scenario();
  const forNpm = Object.fromEntries(Object.entries(process.env).filter(([name]) => FOR_NPM.test(name)));
  const env = { ...world.env, ...forNpm, NO_COLOR: '1' };
  const run = async (cwd, program, ...args) => {
    const { stdout, stderr } = await execa(program, args, { cwd, env, extendEnv: false, stdin: 'ignore' });
    const warnings = stderr.split('\n').filter((line) => line.startsWith('npm warn'));
    if (warnings.length > 0) console.info([`${program} ${args.join(' ')}`, ...warnings].join('\n'));
    return stdout;
  };
  const clone = join(world.root, 'clone');
  await run(world.root, 'git', 'clone', '--quiet', ROOT, clone);
  return { world, run, clone };
}

async function expectToWork(world, command, installed) {
  const ccloop = (...args) => execa(command, args, { cwd: world.home, env: world.env, extendEnv: false, input: '' });
  const notices = readFileSync(join(installed, 'dist/THIRD-PARTY-NOTICES.txt'), 'utf8');
  expect(notices).toMatch(/^ink [\d.]+ \(MIT\)\s+MIT License/m);
  expect((await ccloop('demo')).stdout).toMatch(DEMO_ENDED);

  const app = world.instance({ script: [{ steps: [{ commit: 'a.txt' }] }] });
  const attach = (file, options) =>
    world.github.attach(readFileSync(join(ROOT, 'test/fixtures/attachments', file)), options);
  const urls = [attach('screenshot.png', { type: 'image/png' }), attach('report.pdf', { name: 'report.pdf' })];
  const issue = app.queue({ body: `![screenshot](${urls[0]})\n\n[report](${urls[1]})` });
  await ccloop('tick');

  expect(issue.state).toBe('ai-review');
  expect(app.agent.calls()[0].prompt).toMatch(/Payment failed with error 502[\s\S]*退款金额被重复计算/);
}
