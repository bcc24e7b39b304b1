import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { identify } from '../../src/locks/identity.ts';
import { runnerState, stopRunner } from '../../src/runner/runner.ts';
import { startAgent } from '../agents/run.ts';
import { builtEnv, scratch } from '../support/scratch.ts';
import { scriptedAgent } from '../support/scripted-agent.ts';

async function start(steps, kind = 'claude') {
  const cwd = scratch();
  const agent = scriptedAgent(join(cwd, 'agent'), [{ steps }]);
  const run = await startAgent(kind, builtEnv(cwd), { command: [agent.command], cwd });
  /** Resolves once the agent has got this far, so that a short limit cannot strike while Node is still starting. */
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

  test('a result stays valid when the agent lingers after it', async () => {
    const { agent, reach, watch } = await start([{ final: 'All done.', linger: true }], kind);
    await reach('All done.');
    expect(await watch({ stallMs: 500 })).toMatchObject({ kind: 'completed', text: 'All done.' });
    expect(identify(agent.calls()[0].pid)).toBeUndefined();
  });
});

test('noise after the result does not keep an agent alive', async () => {
  const run = await start([{ final: 'All done.', linger: true }]);
  await run.reach('All done.');
  const noise = setInterval(() => appendFileSync(join(run.dir, 'stderr'), 'mcp: reconnecting\n'), 50);
  onTestFinished(() => clearInterval(noise));
  expect(await run.watch({ stallMs: 500, timeoutMs: 3_600_000 })).toMatchObject({ kind: 'completed' });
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
  const long = '长'.repeat(100_000);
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

test.each([
  [true, 'stalled: it was silent for 0s'],
  ['tool', 'stalled: it was silent for 1s'],
])('silence (hang: %s) is a stall, later inside a tool call', async (hang, detail) => {
  const { reach, watch } = await start([{ say: 'Begun.' }, { hang }]);
  await reach('Begun.');
  expect(await watch({ stallMs: 300 })).toMatchObject({ kind: 'interrupted', detail });
  expect(await watch()).toMatchObject({ kind: 'interrupted', detail });
});

test('the time limit runs from the start, whoever watches', async () => {
  const { reach, watch } = await start([{ sleep: 1100 }, { say: 'Begun.' }, { hang: true }]);
  await reach('Begun.');
  let polls = 0;
  const ending = await watch({ timeoutMs: 1000, stopRequested: () => void polls++ });
  expect([ending.detail, polls]).toEqual(['ran out of time after 1s', 1]);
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

test('an agent that prints without end is stopped', async () => {
  const cwd = scratch();
  const command = ['sh', '-c', 'while printf "%0100000d\\n" 0; do sleep 0.01; done'];
  const { watch } = await startAgent('command', builtEnv(cwd), { command, cwd });
  expect((await watch({ maxOutputBytes: 1024 * 1024 })).detail).toBe('printed more than 1 MB');
});

test('a flood of lines is shown only in part, and its end still counts', async () => {
  const cwd = scratch();
  const { watch } = await startAgent('command', builtEnv(cwd), { command: ['seq', '120000'], cwd });
  const { events, text } = await watch();
  expect(events.slice(99_999)).toEqual(['said 100000', 'note Only the first 100000 events of a run are shown']);
  expect(text.slice(-7)).toBe('\n120000');
});
