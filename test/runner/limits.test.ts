import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentOf } from '../../src/agents/registry.ts';
import { awakeClock } from '../../src/runner/awake-clock.ts';
import { Watchdog } from '../../src/runner/limits.ts';
import { runnerState } from '../../src/runner/runner.ts';
import { startAgent } from '../agents/run.ts';
import { builtEnv, scratch } from '../support/scratch.ts';

const line = (event) => `${JSON.stringify(event)}\n`;
const SAID = line({ type: 'assistant', message: { content: [{ type: 'text', text: 'Begun.' }] } });
const TOOL = line({ type: 'assistant', message: { content: [{ type: 'tool_use', id: 'a', name: 'Bash' }] } });
const RESULT = line({ type: 'result', subtype: 'success', is_error: false, result: 'All done.' });
const CODEX_RESULT = line({ type: 'turn.completed' });
const REQUEST = 'timestamp=0 level=INFO run=a message=stream providerID=p modelID=m session.id=s small=false\n';
const REFUSED = REQUEST.replace('=stream', '="stream error"');
const STAYED = 'stayed on after its result';

test.for([
  ['silence from the start', 'claude', {}, 60, 'stalled: it was silent for 1m'],
  ['silence after words', 'claude', { 50: SAID }, 110, 'stalled: it was silent for 1m'],
  ['silence in a tool call', 'claude', { 0: TOOL }, 240, 'stalled: it was silent for 4m'],
  ['silence of a plain command', 'command', {}, 240, 'stalled: it was silent for 4m'],
  ['staying on', 'claude', { 5: RESULT }, 15, STAYED],
  ['staying on', 'codex', { 5: CODEX_RESULT }, 15, STAYED],
  ['noise after the result', 'claude', { 5: RESULT, 14: 'mcp: reconnecting\n' }, 15, STAYED],
  ['another turn after a result', 'claude', { 5: RESULT, 14: SAID }, 74, 'stalled: it was silent for 1m'],
  ['a long wait for a retry', 'opencode', { 5: REFUSED }, 50, 'stalled: it was silent for 45s'],
  ['a slow model after a retry', 'opencode', { 5: REFUSED, 35: REQUEST }, 95, 'stalled: it was silent for 1m'],
  ['working on and on', 'command', { 200: 'a', 400: 'b' }, 600, 'ran out of time after 10m'],
])('%s (%s)', ([, kind, printed, lastSecond, reason]) => {
  let now = 0;
  const reader = agentOf(kind).reader();
  const watchdog = new Watchdog({ timeoutMs: 600_000, stallMs: 60_000 }, () => now * 1000);
  for (; now <= lastSecond; now++) {
    if (printed[now]) watchdog.admit(printed[now].length);
    reader.read(printed[now] ?? '');
    watchdog.enter(reader.phase());
    expect(watchdog.broken()).toBeUndefined();
  }
  expect(watchdog.broken()).toBe(reason);
});

test('eight hours asleep do not count', () => {
  let now = 1000;
  const awake = awakeClock(() => now);
  now += 2000;
  expect(awake()).toBe(2000);
  now += 8 * 3_600_000;
  expect(awake()).toBe(2000);
  now += 100;
  expect(awake()).toBe(2100);
});

test.for([
  ['time', 'exec sleep 600', { timeoutMs: 1000 }, { kind: 'interrupted', detail: 'ran out of time after 1s' }],
  ['silence', 'exec sleep 600', { stallMs: 1000 }, { kind: 'interrupted', detail: 'stalled: it was silent for 1s' }],
  ['output', 'yes "$(seq -s, 999)"', { maxOutputBytes: 2 ** 20 }, { detail: 'printed more than 1 MB' }],
  ['staying on', `printf '${RESULT}'; exec sleep 600`, { stallMs: 2000 }, { kind: 'completed', text: 'All done.' }],
])('the limit on %s holds with nobody watching', async ([, script, limits, ending]) => {
  const cwd = scratch();
  const { dir, watch } = await startAgent('claude', builtEnv(cwd), { command: ['sh', '-c', script], cwd }, '', limits);
  await expect.poll(() => runnerState(dir)).toBe('ended');
  expect(await watch()).toMatchObject(ending);
  expect(readFileSync(join(dir, 'stream')).length).toBeLessThan(2 ** 21);
});

test('a retry on stderr joins the stream between its lines, and makes the silence an outage', async () => {
  const cwd = scratch();
  const script = `printf '{"type":"step_'; printf 'noise\\n${REFUSED}' >&2; echo 'start"}'; exec sleep 600`;
  const request = { command: ['sh', '-c', script], cwd };
  const { dir, watch } = await startAgent('opencode', builtEnv(cwd), request, '', { stallMs: 2000 });
  expect(await watch()).toMatchObject({ kind: 'outage', session: 's' });
  const lines = readFileSync(join(dir, 'stream'), 'utf8').split(/^/m);
  expect(lines.sort()).toEqual([REFUSED, line({ type: 'step_start' })]);
});
