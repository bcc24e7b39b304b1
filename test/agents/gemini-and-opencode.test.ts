import { expect, test } from 'vitest';
import { estimator } from '../../src/agents/prices.ts';
import { agentOf } from '../../src/agents/registry.ts';
import { kindOfCommand } from '../../src/config/command-words.ts';
import { NO_SPEND } from '../../src/workflow/agent-result.ts';
import { familyOf } from '../../src/workflow/reviewers.ts';
import { linesOf, read, replay, STOPPED, TIMED_OUT } from './replay.ts';

const A_SESSION = expect.stringMatching(/^[\w-]{20,}$/);
const NO_MODEL = 'level=ERROR message=failed ref=err_1 error="ProviderModelNotFoundError: Model not found: mock/nope."';
const meterOf = (kind) => ({ estimate: estimator(agentOf(kind).prices), promptBytes: 0 });

test.each([
  ['gemini-success', { code: 0 }, { kind: 'completed', text: 'Done.', session: A_SESSION, spend: { turns: 2 } }],
  ['gemini-success', { code: 0 }, { events: ['tool run_shell_command: echo one', 'output one', 'said Done.'] }],
  ['gemini-success', { code: 0 }, { phases: ['thinking', 'in-tool', 'thinking', 'finished'] }],
  ['gemini-401', { code: 145 }, { kind: 'login-lost' }],
  ['gemini-400-key', { code: 144 }, { detail: 'login lost: API key not valid. Please pass a valid API key.' }],
  ['gemini-404-model', { code: 1 }, { kind: 'unknown-model' }],
  ['gemini-429', { code: 173 }, { kind: 'outage', spend: { inputTokens: 1000 } }],
  ['gemini-429-quota', { code: 173 }, { kind: 'usage-limit', resetsAt: '2026-12-25T12:24:04.000Z' }],
  ['gemini-429-silent', TIMED_OUT, { detail: 'provider unavailable: Attempt 2 failed with status 429' }],
  ['gemini-429-silent', STOPPED, { kind: 'interrupted', detail: 'paused', session: A_SESSION }],
  ['opencode-success', { code: 0 }, { kind: 'completed', text: 'Done.', session: A_SESSION, model: 'kimi-k2' }],
  ['opencode-success', { code: 0 }, { events: ['tool bash: echo one', 'output one', 'said Done.'] }],
  ['opencode-success', { code: 0 }, { spend: { turns: 2, inputTokens: 2000, outputTokens: 100, costUsd: 0.0024 } }],
  ['opencode-success', { code: 1 }, { kind: 'interrupted' }],
  ['opencode-401', { code: 1 }, { kind: 'login-lost' }],
  ['opencode-429', { code: 1 }, { kind: 'outage' }],
  ['opencode-429-silent', TIMED_OUT, { detail: 'provider unavailable: Scripted failure.', session: A_SESSION }],
  ['opencode-429-silent', STOPPED, { kind: 'interrupted', phases: ['thinking', 'in-tool', 'thinking', 'waiting'] }],
  ['opencode-unknown-model', { code: 1, stderr: NO_MODEL }, { kind: 'unknown-model' }],
])('%s, %j', (name, exit, expected) => {
  expect(replay(name, exit)).toMatchObject(expected);
});

test.each([
  ['gemini', 42, 'Error resuming session: Invalid session identifier "441f57c9".', 'stale-session'],
  ['gemini', 41, 'Please set an Auth method in your /home/me/.gemini/settings.json', 'login-lost'],
  ['gemini', 1, 'Unknown arguments: nope\nUsage: gemini [options] [command]', 'bad-command'],
  ['gemini', 1, 'An unexpected critical error occurred', 'unanswered'],
  ['opencode', 1, '\x1b[91m\x1b[1mError: \x1b[0mSession not found', 'stale-session'],
  ['opencode', 1, 'opencode run [message..]\n\nrun opencode with a message', 'bad-command'],
  ['opencode', 127, 'opencode: not found', 'bad-command'],
])('%s ends with %i before its stream: %j', (kind, code, stderr, ending) => {
  expect(read(kind, [], { code, stderr, isMute: true }).kind).toBe(ending);
});

test('what Gemini says at every start is not given as the cause', () => {
  const stderr =
    'YOLO mode is enabled. All tool calls will be automatically approved.\nInvalid auth method selected.\n';
  expect(read('gemini', [], { code: 41, stderr, isMute: true }).detail).not.toContain('YOLO');
});

test.each([
  ['You exceeded your current quota, please check your plan and billing details.', 'billing'],
  ['You exceeded your current quota. See https://ai.google.dev/gemini-api/docs/rate-limits.', 'outage'],
  ['The usage limit has been reached', 'usage-limit'],
])('OpenCode waits out %j', (words, kind) => {
  const lines = linesOf('opencode-429-silent').map((line) => line.replace('Scripted failure.', words));
  expect(read('opencode', lines, TIMED_OUT).kind).toBe(kind);
});

test('a retry that worked does not excuse a later time-out', () => {
  const reply = { type: 'message', role: 'assistant', content: 'Looking.' };
  expect(read('gemini', linesOf('gemini-429-silent').toSpliced(-1, 0, reply), TIMED_OUT).kind).toBe('interrupted');
  const lines = linesOf('opencode-429-silent');
  expect(read('opencode', [...lines, lines[0]], TIMED_OUT).kind).toBe('interrupted');
});

test('an exit with code 0 is no success where the model did not finish', () => {
  const gemini = linesOf('gemini-success');
  const loop = { type: 'error', severity: 'warning', message: 'Loop detected, stopping execution' };
  expect(read('gemini', gemini.toSpliced(-1, 0, loop)).kind).toBe('interrupted');
  expect(read('gemini', [gemini[0], gemini.at(-1)]).kind).toBe('unanswered');
  const cutShort = linesOf('opencode-success').map((line) => line.replace('"stop"', '"length"'));
  expect(read('opencode', cutShort).detail).toBe("failed: the model's reply broke off (length)");
});

test('Gemini’s message is put together from its pieces', () => {
  const pieces = ['<pr-ti', 'tle>A</pr-title>'].map((content) => ({ type: 'message', role: 'assistant', content }));
  const { text, events } = read('gemini', [...pieces, linesOf('gemini-success').at(-1)]);
  expect([text, events]).toEqual(['<pr-title>A</pr-title>', ['said <pr-title>A</pr-title>']]);
});

test('a killed Gemini is charged for this run’s replies in its session file, each once and with its thinking', () => {
  const reader = agentOf('gemini').reader(NO_SPEND, meterOf('gemini'));
  reader.read(linesOf('gemini-success')[0]);
  const tokens = { input: 1000, output: 50, cached: 800, thoughts: 150, total: 1200 };
  for (const [id, timestamp] of [
    ['earlier', '2026'],
    ['now', '2027'],
    ['now', '2027'],
  ]) {
    reader.sessionFile().read(JSON.stringify({ id, timestamp, type: 'gemini', model: 'gemini-2.5-pro', tokens }));
  }
  expect(reader.spend()).toMatchObject({ inputTokens: 1000, outputTokens: 200, estimatedUsd: 0.00235 });
});

test('where OpenCode reports no cost, it is estimated at the model’s price', () => {
  const lines = linesOf('opencode-success').map((line) => line.replace('0.0012', '0').replace('kimi-k2', 'gpt-5'));
  const { spend } = read('opencode', lines, { code: 0 }, undefined, meterOf('opencode'));
  expect(spend).toMatchObject({ costUsd: 0.0035, estimatedUsd: 0.0035 });
});

test('each is known by its command, and is of Claude’s family only with Claude’s model', () => {
  expect([['/opt/bin/gemini'], ['opencode', 'run']].map(kindOfCommand)).toEqual(['gemini', 'opencode']);
  const models = ['gemini', 'flash', 'auto-gemini-3', 'opencode', 'moonshotai/kimi-k2', 'anthropic/claude-opus-4-6'];
  expect(models.map(familyOf)).toEqual(['gemini', 'gemini', 'gemini', 'opencode', 'kimi', 'claude']);
});
