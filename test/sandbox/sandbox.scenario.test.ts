import { existsSync, mkdirSync, readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needsSandbox, whereIs } from '../support/needs.ts';
import { scenario } from '../support/scenario.ts';
import { put } from '../support/scratch.ts';
import { shown } from '../support/socket.ts';

const COMMIT = { steps: [{ commit: 'a.txt' }] };
const REFUSAL = 'echo "bwrap: No permissions to create new namespace" >&2; exit 1';

/** Puts a `bwrap` first on the PATH. */
function standInBwrap(world, script) {
  world.env.PATH = `${join(world.dir, 'bwrap')}:${world.env.PATH}`;
  return put(join(world.dir, 'bwrap/bwrap'), `#!/bin/sh\n${script}\n`);
}

test.skipIf(process.platform !== 'linux')('with no bubblewrap, work is held and doctor names the package', async () => {
  const world = await scenario();
  const app = world.instance({ settings: { SANDBOX: undefined } });
  const PATH = join(world.dir, 'bin');
  mkdirSync(PATH);
  for (const name of ['git', 'tar', 'env', 'sh', 'node']) symlinkSync(whereIs(name), join(PATH, name));
  world.env.PATH = PATH;
  const issue = app.queue();

  const [doctor, plan] = await Promise.all([world.ccloop('doctor'), app.tick('--dry-run')]);
  await app.tick();

  expect(doctor).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('install the package bubblewrap') });
  expect(plan.stdout).toContain('install the package bubblewrap');
  expect([issue.state, issue.comments, app.agent.calls()]).toEqual(['ai-todo', [], []]);
});

test.for([
  ['is refused', REFUSAL, /does not start: bwrap: No permissions.*(SANDBOX=off|sudo)/],
  [
    'confines nothing',
    'while [ "$1" != -- ]; do shift; done; shift; exec "$@"',
    /does not hold.*read a hidden file.*wrote to a read-only folder.*reached a (socket.*port|port.*socket)/,
  ],
])('a sandbox that %s holds the work until it is fixed', async ([, script, reason], context) => {
  needsSandbox(context);
  const world = await scenario();
  const bwrap = standInBwrap(world, script);
  const app = world.instance({ script: [COMMIT] });
  const issue = app.queue();
  await world.supervise();

  await shown(world, ({ instances }) => instances[0]).toMatchObject({
    health: 'held',
    reason: expect.stringMatching(reason),
  });
  expect([issue.comments, app.agent.calls()]).toEqual([[], []]);

  rmSync(bwrap);
  await expect.poll(() => issue.state).toBe('ai-review');
});

test.for([
  ['the agent', 'stream-json'],
  ['the tests', 'ccloop /bin/sh -c true"*|*"/bin/sh -c :'],
])('a sandbox that fails to start %s costs no attempt', async ([, words], context) => {
  needsSandbox(context);
  const world = await scenario();
  const bwrap = standInBwrap(world, `case "$*" in *"${words}"*) ${REFUSAL};; esac; exec ${whereIs('bwrap')} "$@"`);
  const app = world.instance({ script: [COMMIT], settings: { MAX_ATTEMPTS: 1, TEST_COMMAND: 'true' } });
  const issue = app.queue();
  await world.supervise();
  await shown(world, ({ instances }) => instances[0].reason).toMatch(/The sandbox does not start/);

  rmSync(bwrap);
  await expect.poll(() => issue.state).toBe('ai-review');
  expect([app.runs.length, app.agent.calls().length]).toEqual([1, 1]);
});

test('a failed setup, agent or test names the setting that opens what it lacked', async (context) => {
  needsSandbox(context);
  const world = await scenario();
  const read = `cat ${put(join(world.home, 'data/a.csv'), 'a')}`;
  const script = [{ nth: 1, steps: [{ shell: read }] }, COMMIT];
  const app = world.instance({ script, settings: { SETUP_COMMAND: read, MAX_ATTEMPTS: 1 } });
  const [first, second] = [app.queue(), app.queue()];
  expect((await world.ccloop('tick')).output).toMatch(/SETUP_COMMAND failed.*SANDBOX_READ opens it/s);

  app.set({ SETUP_COMMAND: undefined, TEST_COMMAND: `${read} && touch ~/data/b.csv` });
  await app.pass();
  app.set({ SANDBOX_READ: '~/data' });
  await app.pass();

  expect(first.lastComment.body).toContain('SANDBOX_READ opens it');
  expect(second.lastComment.body).toContain('SANDBOX_WRITE opens it');
});

test('in the login’s folder an agent can replace the token, and nothing that takes effect outside', async (context) => {
  needsSandbox(context);
  const world = await scenario();
  const folder = join(world.home, '.claude');
  const text = (name) => readFileSync(join(folder, name), 'utf8');
  put(join(folder, '.credentials.json'), 'old');
  put(join(folder, 'history.jsonl'), 'private');
  put(join(world.home, '.claude.json'), '{"mcpServers":{},"projects":{"private":{}}}');
  const instructions = put(join(world.home, 'dotfiles/CLAUDE.md'), 'mine');
  symlinkSync(instructions, join(folder, 'CLAUDE.md'));
  const shell = `cat ~/.claude/CLAUDE.md ~/.claude.json /run/login/history.jsonl > $SHARED/seen
    cd /run/login; echo new > .credentials.json.tmp; mv .credentials.json.tmp .credentials.json
    rm CLAUDE.md; for name in CLAUDE.md settings.json .config.json agents/a.md ~/.claude/CLAUDE.md; do (echo harm > $name); done`;
  const app = world.instance({ script: [{ steps: [{ shell }, { commit: 'a.txt' }] }] });
  app.queue();
  await app.pass();

  expect(readFileSync(join(world.shared, 'seen'), 'utf8')).toBe('mine{"mcpServers":{}}');
  expect(['.credentials.json', 'CLAUDE.md', 'settings.json'].map(text)).toEqual(['new\n', 'mine', '{}\n']);
  expect(readlinkSync(join(folder, 'CLAUDE.md'))).toBe(instructions);
  expect([existsSync(join(folder, '.config.json')), readdirSync(join(folder, 'agents'))]).toEqual([false, []]);
  expect(app.log).toContain('.config.json changed during a run');
});

test('a summary and a review are confined too', async (context) => {
  needsSandbox(context);
  const world = await scenario();
  const look = { shell: `cat ${put(join(world.home, 'notes'), 'mine')} >> $SHARED/seen; echo tried >> $SHARED/seen` };
  const script = [
    { when: 'Summarise this issue', steps: [look] },
    { when: 'independent reviewer', steps: [look, { final: 'VERDICT: PASS' }] },
    COMMIT,
  ];
  const app = world.instance({ script });
  app.set({ REVIEWER_CMD: app.agent.command });
  app.repo.open({ title: 'Earlier', body: 'Seen before.' });
  const issue = app.queue({ body: 'Like #1.' });
  await world.supervise();

  await expect.poll(() => issue.state).toBe('ai-review');
  expect(readFileSync(join(world.shared, 'seen'), 'utf8')).toBe('tried\ntried\n');
});
