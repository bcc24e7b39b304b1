import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { nextHalts, PATIENCE } from '../../src/notifications/halts.ts';
import { HOUR } from '../../src/text/time.ts';
import { noticesOf } from '../support/notices.ts';
import { listening } from '../support/proxy.ts';
import { scenario } from '../support/scenario.ts';

const COMMITS = [{ steps: [{ commit: 'a.txt' }] }];
const events = (notices) => notices().map(({ event }) => event);
const seen = (started = [], waiting = []) => ({ started: new Set(started), waiting: new Set(waiting) });

test('a halt is known by its first words, and is over only when its tasks go on', () => {
  const disk = (free) => [{ reason: `held back: ${free} MB of disk is free`, tasks: ['1', '2'] }];
  const first = nextHalts([], disk(9), seen([], ['1', '2']), 0);
  expect(first.due).toHaveLength(1);
  const known = first.standing.map((halt) => ({ ...halt, told: true }));
  expect(nextHalts(known, disk(10), seen([], ['1', '2']), 1)).toMatchObject({ due: [], over: [] });
  const isOver = (progress) => nextHalts(known, [], progress, 1).over.length === 1;
  expect([undefined, seen([], ['1']), seen(['1'], ['2']), seen()].map(isOver)).toEqual([false, false, true, true]);
});

test('a server that is away is news only after a while, in whatever words', () => {
  const away = (reason) => [{ reason, tasks: [] }];
  const { standing, due } = nextHalts([], away('GitHub answered 502 to GET /issues.'), undefined, 0);
  expect(due).toEqual([]);
  expect(nextHalts(standing, [], seen(), 1)).toEqual({ standing: [], due: [], over: [] });
  expect(nextHalts(standing, away('GitHub did not answer GET /user.'), undefined, PATIENCE).due).toHaveLength(1);
});

test('each cause is told once and once when it is over, from one process to the next', async () => {
  const world = await scenario();
  const { github } = world;
  const app = world.instance({ script: COMMITS, settings: { SETUP_COMMAND: 'date +%N; test -e "$SHARED/fixed"' } });
  const notices = noticesOf(app);
  const issue = app.queue();
  const failTwice = async (words) => {
    for (const _ of [1, 2]) await expect(app.pass()).rejects.toThrow(words);
  };

  github.tokens.delete(github.token);
  await failTwice('rejected the token');
  expect(events(notices)).toEqual(['halted']);
  github.tokenOf('bot');
  await failTwice('SETUP_COMMAND failed');
  expect(events(notices)).toEqual(['halted', 'resumed', 'halted']);
  writeFileSync(join(world.shared, 'fixed'), '');
  await app.pass();
  expect(issue.state).toBe('ai-review');
  expect(events(notices).slice(3)).toEqual(['resumed', 'review']);
  expect(existsSync(join(app.stateDir, 'halts.json'))).toBe(false);
});

test('an issue whose run cannot go on says why, once, and its work is delivered afterwards', async () => {
  const world = await scenario();
  const app = world.instance({ script: COMMITS });
  const notices = noticesOf(app);
  const issue = app.queue();
  world.github.fail('POST /pulls', 401, { times: Infinity });
  for (const _ of [1, 2, 3, 4]) await expect(app.pass()).rejects.toThrow('publishing failed');
  expect(issue.state).toBe('ai-running');
  expect(issue.comments.filter(({ body }) => /cannot go on.*publishing failed/s.test(body))).toHaveLength(1);
  expect(notices()).toMatchObject([{ event: 'halted', text: expect.stringContaining('on #1') }]);

  world.github.heal();
  await app.pass();
  await app.pass();
  expect(issue.state).toBe('ai-review');
  expect(events(notices).sort()).toEqual(['halted', 'resumed', 'review']);
  expect(app.agent.calls()).toHaveLength(1);
});

test('a notification is tried again until the webhook takes it, and the command gets it once', async () => {
  const world = await scenario();
  const posts = [];
  let status = 503;
  const server = createServer(async (request, response) => {
    if (status === 200) posts.push(await json(request));
    response.writeHead(status).end();
  });
  const NOTIFY_WEBHOOK_URL = `http://127.0.0.1:${await listening(server)}/`;
  const app = world.instance({ script: COMMITS, settings: { NOTIFY_WEBHOOK_URL } });
  const notices = noticesOf(app);
  app.queue();
  await app.pass();
  expect(app.log).toContain('NOTIFY_WEBHOOK_URL answered 503');

  status = 200;
  await expect.poll(() => app.pass().then(() => posts)).toMatchObject([{ event: 'review', task: '1' }]);
  expect(events(notices)).toEqual(['review']);
  expect(readdirSync(join(app.stateDir, 'unsent'))).toEqual([]);
});

test('with only the token git fetches and pushes over HTTP, and neither the agent nor a helper of git gets it', async () => {
  const world = await scenario();
  const { github } = world;
  const script = [{ steps: [{ shell: 'env; git config --list; cat /proc/self/environ' }, { commit: 'a.txt' }] }];
  const app = world.instance({ repo: github.repo('acme/app', { private: true }), script });
  app.git('remote', 'set-url', 'origin', `${github.url}/acme/app.git`);
  const stored = join(world.home, '.git-credentials');
  app.git('config', 'credential.helper', 'store');
  const issue = app.queue();
  await app.pass();
  expect(issue.state).toBe('ai-review');
  expect(existsSync(stored)).toBe(false);
  expect(JSON.stringify([app.agent.calls(), app.runs]) + app.log).not.toContain(github.token);
  expect(readFileSync(join(app.stateDir, 'runs', app.runs[0].id, 'agent/stream'), 'utf8')).not.toMatch(
    /GIT_TOKEN|ghp_/,
  );

  // A login of the user's own still comes first.
  github.readOnlyTokens.add(github.token);
  writeFileSync(stored, `${github.url.replace('//', `//dev:${github.tokenOf('dev')}@`)}\n`);
  const second = app.queue();
  await app.pass();
  expect(second.state).toBe('ai-review');
});

test.for([
  ['fast', 8 * HOUR],
  ['slow', -8 * HOUR],
])('a worker whose clock is 8 hours %s neither expires a fresh claim nor has its own expired', async ([, skew]) => {
  const world = await scenario();
  const clock = join(import.meta.dirname, '../support/clock-jump.cjs');
  const wrong = world.machine('b', { env: { NODE_OPTIONS: `--require=${clock}` } });
  writeFileSync(join(wrong.home, 'clock-jump'), String(skew));
  const [first, second] = skew > 0 ? [world, wrong] : [wrong, world];
  const [working, watching] = [first.instance({ script: COMMITS }), second.instance({ script: COMMITS })];
  const issue = working.queue();
  const gate = world.github.pauseAt('POST /pulls');
  const run = working.tick();
  await gate.reached;
  await watching.tick();
  expect(issue.state).toBe('ai-running');
  gate.release();
  await run;
  expect(issue.state).toBe('ai-review');
  expect(watching.agent.calls()).toEqual([]);
});

test.for(['GitHub', 'a board'])('on %s, a run whose record is lost is recovered at the next tick', async (tracker) => {
  const world = await scenario();
  const steps = [{ commit: 'a.txt' }, { shell: 'echo edit >> a.txt; touch "$SHARED/begun"; sleep 600' }];
  const app = world.instance({
    board: tracker !== 'GitHub',
    script: [{ nth: 1, steps }, { steps: [{ commit: 'b.txt' }] }],
  });
  await world.succeed('add', 'app', '--title', 'Do it');
  const tick = world.start('tick');
  await expect.poll(() => existsSync(join(world.shared, 'begun'))).toBe(true);
  await tick.kill('SIGKILL');
  const [{ id }] = app.runs;
  rmSync(join(app.stateDir, 'runs', `${id}.json`));

  await app.pass();
  expect(app.log).toContain(`backed up and cleaned as ${id}`);
  expect(app.runs).toMatchObject([{ phase: 'done', outcome: { to: 'review' } }]);
  expect(app.runs[0].evidence.commits).toHaveLength(2);
});
