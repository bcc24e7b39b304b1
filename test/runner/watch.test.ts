import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { identify } from '../../src/processes/identity.ts';
import { runnerState, stopRunner } from '../../src/runner/runner.ts';
import { startAgent } from '../agents/run.ts';
import { builtEnv, scratch } from '../support/scratch.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';

async function start(steps, kind = 'claude') {
  const cwd = scratch();
  const agent = scriptedAgent(join(cwd, 'agent'), [{ steps }]);
  const run = await startAgent(kind, builtEnv(cwd), { command: [agent.command], cwd });
  /** Resolves once the agent has got this far. */
  const reach = async (text) => {
    const leave = new AbortController();
    const onEvent = (event) => event.text.includes(text) && leave.abort();
    await expect(run.watch({ onEvent, signal: leave.signal })).rejects.toThrow('aborted');
  };
  return { agent, reach, ...run };
}

describe.each(['claude', 'codex'])('%s', (kind) => {
  test.each([
    ['max-turns', 'interrupted'],
    ['crash', 'interrupted'],
    ['login-lost', 'login-lost'],
    ['billing', 'billing'],
    ['unknown-model', 'unknown-model'],
    ['outage', 'outage'],
    ['rate-limit', 'outage'],
    ['stale-session', 'stale-session'],
  ])('the scripted ending %s is read as %s', async (end, expected) => {
    expect((await (await start([{ end }], kind)).watch()).kind).toBe(expected);
  });

  test('a usage limit carries its reset time', async () => {
    const resetsAt = new Date(Math.floor(Date.now() / 60_000 + 90) * 60_000).toISOString();
    const run = await start([{ end: 'usage-limit', resetsAt }], kind);
    expect(await run.watch()).toMatchObject({ kind: 'usage-limit', resetsAt });
  });
});

test('a plain command answers on stdout, with any line ends', async () => {
  const run = await start([{ say: 'progress' }, { final: '\ufeff# 结论\r\n\r\nFine.' }], 'command');
  expect(await run.watch()).toMatchObject({ kind: 'completed', text: '# 结论\n\nFine.' });
  expect(run.agent.calls()).toMatchObject([{ prompt: 'Do the task.', endedAt: expect.any(Number) }]);
});

test('a crash is told with the last words and the cause', async () => {
  expect(await (await start([{ say: 'Looking.' }, { end: 'crash' }])).watch()).toMatchObject({
    text: 'Looking.',
    detail: 'exited with code 139: Segmentation fault',
  });
});

test('events arrive while it runs, and a later watcher is told the same', async () => {
  const long = '长'.repeat(30_000);
  const { agent, watch } = await start([{ say: long }, { waitFor: 'go' }, { shell: 'echo hi' }]);
  const live = await watch({ onEvent: () => agent.release('go') });
  expect(live.events).toEqual([`said ${long}`, 'tool Bash: echo hi', 'output hi', 'said Done.']);
  expect(await watch()).toEqual(live);
});

test('a watcher that leaves leaves the agent running', async () => {
  const { agent, dir, reach, watch } = await start([{ say: 'Begun.' }, { waitFor: 'go' }]);
  await reach('Begun.');
  expect(runnerState(dir)).toBe('alive');
  agent.release('go');
  expect(await watch()).toMatchObject({ kind: 'completed', events: ['said Begun.', 'said Done.'] });
});

test('a child that left the group and holds stdout neither delays the ending nor survives it', async () => {
  const { agent, watch } = await start([{ orphan: true }]);
  expect((await watch()).kind).toBe('completed');
  expect(agent.orphans().map(identify)).toEqual([undefined]);
});

test('a stop gives its reason, and ends an agent that ignores SIGTERM', async () => {
  const { agent, reach, watch } = await start([{ ignoreTerm: true }, { say: 'Begun.' }, { hang: true }]);
  await reach('Begun.');
  expect(await watch({ stopRequested: () => 'the issue was closed' })).toMatchObject({
    kind: 'interrupted',
    detail: 'the issue was closed',
  });
  expect(identify(agent.calls()[0].pid)).toBeUndefined();
});

test('a stop from elsewhere is no crash', async () => {
  const { dir, reach, watch } = await start([{ say: 'Begun.' }, { hang: true }]);
  await reach('Begun.');
  const ending = watch();
  await stopRunner(dir);
  expect((await ending).detail).toBe('was stopped');
});

test('a killed runner is an interruption, and its agent goes too', async () => {
  const { agent, runner, reach, watch } = await start([{ say: 'Begun.' }, { hang: true }]);
  await reach('Begun.');
  process.kill(runner.identity.pid, 'SIGKILL');
  expect(await watch()).toMatchObject({ kind: 'interrupted', detail: 'was killed, or the machine restarted' });
  expect(identify(agent.calls()[0].pid)).toBeUndefined();
});

test('a flood of lines is shown only in part, and its end still counts', async () => {
  const cwd = scratch();
  const { watch } = await startAgent('command', builtEnv(cwd), { command: ['seq', '120000'], cwd });
  const { events, text } = await watch();
  expect(events.slice(99_999)).toEqual([
    'said 100000',
    'note The agent has printed so much that the rest is not shown',
  ]);
  expect(text.slice(-7)).toBe('\n120000');
});
