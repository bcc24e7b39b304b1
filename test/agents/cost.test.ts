import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { estimator, UNKNOWN_MODEL } from '../../src/agents/prices.ts';
import { AGENTS, agentOf } from '../../src/agents/registry.ts';

const MILLION = 1_000_000;

function read(kind, events, { before, sessionLines = [], code = 0 } = {}) {
  const agent = agentOf(kind);
  const reader = agent.reader(before, { estimate: estimator(agent.prices), promptBytes: 4000 });
  for (const event of events) reader.read(typeof event === 'string' ? event : JSON.stringify(event));
  for (const line of sessionLines) reader.sessionFile().read(JSON.stringify(line));
  return reader.result({ code, stderr: '', at: 0, isMute: events.length === 0 });
}

describe('prices', () => {
  const table = {
    'claude-haiku-4-5': { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 2 },
    'gpt-5.1': { input: 2, output: 8 },
  };
  const own = { input: 7, output: 7 };

  test.each([
    ['claude-haiku-4-5', {}, 1],
    ['claude-haiku-4-5-20251001', {}, 1],
    ['claude-haiku-4-5@20251001', {}, 1],
    ['claude-haiku-4-5[1m]', {}, 1],
    ['us.anthropic.claude-haiku-4-5-20251001-v1:0', {}, 1],
    ['openai/gpt-5.1', {}, 2],
    ['gpt-5.1-2025-11-13', {}, 2],
    ['gpt-5.1-pro', {}, 15],
    ['constructor', {}, 15],
    [undefined, {}, 15],
    ['gpt-5.1', { 'gpt-5.1': own }, 7],
    ['openai/gpt-5.1', { 'openai/gpt-5.1': own }, 7],
    ['local', { '*': own }, 7],
    ['gpt-5.1', { '*': own }, 2],
  ])('a million tokens into %s, with the user’s %j, cost $%d', (model, users, usd) => {
    expect(estimator(table, users)({ inputTokens: MILLION, outputTokens: 0 }, model)).toBe(usd);
  });

  test('cached tokens cost their own price, or else that of input', () => {
    const tokens = {
      inputTokens: 3 * MILLION,
      cacheReadTokens: MILLION,
      cacheWriteTokens: MILLION,
      outputTokens: MILLION,
    };
    expect(estimator(table)(tokens, 'claude-haiku-4-5')).toBeCloseTo(8.1);
    expect(estimator(table, {}, 'gpt-5.1')(tokens)).toBe(14);
  });

  test('no known model costs more than an unknown one', () => {
    const prices = AGENTS.flatMap((agent) => Object.values(agent.prices).flatMap(Object.entries));
    expect(prices.filter(([part, usd]) => usd > UNKNOWN_MODEL[part])).toEqual([]);
  });
});

describe('Claude Code', () => {
  const usage = { input_tokens: 1000, output_tokens: 50 };
  const reply = (id, text = 'Hello') => ({
    type: 'assistant',
    message: { id, model: 'claude-opus-5-6', usage, content: [{ type: 'text', text }] },
  });
  const result = (total, own) => ({
    type: 'result',
    total_cost_usd: total,
    model_usage_since_last_result: own === undefined ? undefined : { any: { costUSD: own } },
  });

  test('the replies of a recorded run are estimated close to what its result reports', () => {
    const recording = new URL('../fixtures/agent-streams/claude-success.jsonl', import.meta.url);
    const lines = readFileSync(recording, 'utf8').trim().split('\n');
    expect(read('claude', lines).spend).toEqual({ turns: 2, inputTokens: 3000, outputTokens: 100, costUsd: 0.01212 });
    // The rest is output, which the stream counts only at the start of a reply.
    expect(read('claude', lines.slice(0, -1)).spend).toMatchObject({ costUsd: 0.01076, estimatedUsd: 0.01076 });
  });

  test('a long reply whose count is from its start is measured by its text', () => {
    expect(read('claude', [reply('a', 'x'.repeat(2000)), reply('a', 'x'.repeat(2000))]).spend.outputTokens).toBe(1000);
  });

  test('a result with no cost is estimated', () => {
    expect(read('claude', [reply('a'), result(0, 0)]).spend).toMatchObject({ costUsd: 0.005, estimatedUsd: 0.005 });
  });

  // The conversation had cost 1. Each stopped run is estimated at 0.005, and the last one costs 0.1.
  test.each([
    ['the estimate was right', 1, result(1.105, 0.1), 0.1],
    ['it was stopped twice', 2, result(1.11, 0.1), 0.1],
    ['the estimate fell short', 1, result(1.125, 0.1), 0.12],
    ['the estimate was too high', 1, result(1.101, 0.1), 0.1],
    ['the totals leave out a run that was killed', 1, result(1.1, 0.1), 0.1],
    ['only totals are printed', 1, result(1.105), 0.1],
  ])('a stopped run is charged, and its resume does not pay again, when %s', (_, stops, last, usd) => {
    let before = read('claude', [result(1, 1)]).sessionTotals;
    for (let stop = 0; stop < stops; stop++) {
      const stopped = read('claude', [reply('a')], { before, code: 143 });
      expect(stopped.spend).toMatchObject({ costUsd: 0.005, estimatedUsd: 0.005 });
      before = stopped.sessionTotals;
    }
    const { spend } = read('claude', [reply('b'), last], { before });
    expect([spend.costUsd, spend.estimatedUsd]).toEqual([usd, undefined]);
  });
});

describe('Codex', () => {
  const STARTED = { type: 'thread.started', thread_id: 'thread' };
  const MODEL = { type: 'turn_context', payload: { model: 'gpt-5' } };
  const used = (millions) => ({ input_tokens: millions * MILLION, cached_input_tokens: (millions * MILLION) / 2 });
  const record = (millions) => ({ type: 'token_usage_record', payload: { thread_token_usage: used(millions) } });
  const count = (millions) => ({ type: 'event_msg', payload: { info: { total_token_usage: used(millions) } } });

  test.each([record, count])('a stopped run is charged by its session file, and only once (%#)', (line) => {
    const stopped = read('codex', [STARTED], { code: 1, sessionLines: [MODEL, line(1), line(2)] });
    expect(stopped.spend).toMatchObject({ inputTokens: 2 * MILLION, costUsd: 1.375, estimatedUsd: 1.375 });

    const sessionLines = [MODEL, line(1), line(2)];
    const before = stopped.sessionTotals;
    expect(read('codex', [STARTED], { code: 1, before, sessionLines }).spend.costUsd).toBe(0);
    const resumed = read('codex', [STARTED, { type: 'turn.completed', usage: used(3) }], { before, sessionLines });
    expect(resumed.spend.costUsd).toBe(0.6875);
  });
});

test('a plain command is charged for its prompt and its answer, unless it could not be run', () => {
  expect(read('command', ['x'.repeat(400)]).spend).toMatchObject({
    inputTokens: 1000,
    outputTokens: 100,
    estimatedUsd: 0.0225,
  });
  expect(read('command', [], { code: 127 }).spend.costUsd).toBe(0);
});
