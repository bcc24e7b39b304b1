import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { NO_SPEND } from '../../src/workflow/agent-result.ts';
import { linesOf, read, replay, STOPPED, TIMED_OUT } from './replay.ts';

const result = (text, more) => ({ type: 'result', subtype: 'success', is_error: false, result: text, ...more });
const REPLY = {
  claude: { type: 'assistant', message: { content: [{ type: 'text', text: 'Looking.' }] } },
  codex: { type: 'item.completed', item: { id: '0', type: 'agent_message', text: 'Looking.' } },
};
const toolOutput = (content) => ({ type: 'user', message: { content: [{ type: 'tool_result', content }] } });

test.each([
  ['claude-success', 0, { kind: 'completed', detail: '', text: 'Added hello.txt and committed it.' }],
  ['claude-success', 0, { spend: { turns: 2, inputTokens: 3000, outputTokens: 100, costUsd: 0.01212 } }],
  ['claude-success', 1, { kind: 'interrupted', detail: 'exited with code 1' }],
  ['claude-success', undefined, { kind: 'completed' }],
  [
    'claude-background-task',
    0,
    { text: expect.stringMatching(/.\n\nIt finished\.$/), spend: { turns: 3, costUsd: 0.01818 } },
  ],
  ['claude-mode-dontAsk', 0, { kind: 'completed', deniedTools: ['Write', 'Bash'] }],
  ['claude-usage-warning', 0, { kind: 'completed', windows: { fiveHour: { used: 0.95 }, weekly: { used: 0.2 } } }],
  ['claude-529-fallback-model', 0, { kind: 'completed', model: 'claude-sonnet-5-6' }],
  ['claude-resume-known', 0, { spend: { costUsd: 0.00303 }, sessionTotals: { costUsd: 0.00909 } }],
  ['claude-max-turns', 1, { kind: 'interrupted', detail: 'ran out of turns', session: expect.any(String) }],
  ['claude-max-budget', 1, { kind: 'interrupted', detail: 'ran out of budget' }],
  ['claude-400-prompt-too-long', 1, { kind: 'interrupted', detail: 'ran out of context', session: undefined }],
  ['claude-sigint', 0, { kind: 'interrupted' }],
  ['claude-sigterm', 143, { kind: 'interrupted', spend: { turns: 1, inputTokens: 1500 } }],
  ['claude-resume-unknown', 1, { kind: 'stale-session', session: undefined }],
  ['claude-429-usage-limit', 1, { kind: 'usage-limit', resetsAt: '2026-12-25T12:20:03.000Z', text: '' }],
  ['claude-429-usage-limit-weekly-mid-run', 1, { kind: 'usage-limit', windows: { weekly: { used: 1 } } }],
  ['claude-429-usage-limit-api-key', 1, { kind: 'outage' }],
  ['claude-429-oauth-no-headers', 1, { kind: 'outage', windows: undefined }],
  ['claude-529-max-retries-0', 1, { kind: 'outage' }],
  ['claude-connection-refused', 1, { kind: 'outage' }],
  ['claude-401-oauth', 1, { kind: 'login-lost' }],
  ['claude-not-logged-in', 1, { kind: 'login-lost', detail: 'login lost: Not logged in · Please run /login' }],
  ['claude-400-credit', 1, { kind: 'billing' }],
  ['claude-404-model', 1, { kind: 'unknown-model' }],
  ['codex-success', 0, { kind: 'completed', spend: { turns: 2, inputTokens: 2000, outputTokens: 100 } }],
  ['codex-file-change', 0, { events: ['tool Edit: /repo/note.txt', 'output done', 'said Done.'] }],
  ['codex-stream-cut-then-success', 0, { kind: 'completed' }],
  ['codex-unknown-model', 0, { kind: 'completed' }],
  ['codex-context-full', 1, { kind: 'interrupted', detail: 'ran out of context', session: undefined }],
  ['codex-sigterm', 1, { kind: 'interrupted', session: expect.any(String) }],
  ['codex-429-usage-limit', 1, { kind: 'usage-limit', resetsAt: '2026-12-25T12:20:00.000Z' }],
  ['codex-429-usage-limit-no-headers-mid-run', 1, { kind: 'usage-limit', resetsAt: '2026-12-28T19:20:00.000Z' }],
  ['codex-429', 1, { kind: 'outage' }],
  ['codex-500-no-retries', 1, { kind: 'outage' }],
  ['codex-529', 1, { kind: 'outage' }],
  ['codex-401', 1, { kind: 'login-lost' }],
  ['codex-429-quota', 1, { kind: 'billing' }],
])('%s with exit code %s', (name, code, expected) => {
  expect(replay(name, { code })).toMatchObject(expected);
});

test.each([
  ['claude-429-usage-limit-watchdog', { kind: 'usage-limit', resetsAt: '2026-12-25T12:20:03.000Z' }],
  ['codex-connection-refused', { kind: 'outage' }],
])('time that runs out during retries is the account’s failure: %s', (name, expected) => {
  expect(replay(name, TIMED_OUT)).toMatchObject(expected);
  expect(replay(name, STOPPED)).toMatchObject({ kind: 'interrupted', detail: 'paused' });
});

test.each([
  ['claude-success', 'Bash'],
  ['codex-success', 'Shell'],
])('%s reads as a person would tell it', (name, tool) => {
  expect(replay(name)).toMatchObject({
    phases: ['thinking', 'in-tool', 'thinking', 'finished'],
    events: [
      `tool ${tool}: echo hello > hello.txt && git add hello.txt && git commit -m "Add hello.txt"`,
      'output [main 18b731d] Add hello.txt\n1 file changed, 1 insertion(+)\ncreate mode 100644 hello.txt',
      'said Added hello.txt and committed it.',
    ],
  });
});

test('a result is not the end while a background task runs, or once another turn has begun', () => {
  const lines = linesOf('claude-background-task');
  const phaseAfter = (index) => read('claude', lines.slice(0, index + 1)).phases.at(-1);
  expect(phaseAfter(lines.findIndex((line) => line.includes('"type":"result"')))).toBe('thinking');
  expect(phaseAfter(lines.findLastIndex((line) => line.includes('"subtype":"init"')))).toBe('thinking');
  expect(phaseAfter(lines.length)).toBe('finished');
});

test('a resumed Codex thread is charged only for what it added', () => {
  const before = { ...NO_SPEND, inputTokens: 2000, outputTokens: 100 };
  expect(replay('codex-resume-known', { code: 0 }, before).spend).toMatchObject({
    inputTokens: 1000,
    outputTokens: 50,
  });
});

test.each(['claude-400-prompt-too-long', 'codex-context-full'])('too long to resume is stale: %s', (name) => {
  expect(replay(name, { code: 1 }, NO_SPEND).kind).toBe('stale-session');
});

describe('refusals', () => {
  const claude = (text, more) => [
    'claude',
    result(`API Error: 400 ${text}`, { is_error: true, api_error_status: 400, ...more }),
  ];
  const codex = (message) => ['codex', { type: 'turn.failed', error: { message } }];

  test.for([
    ['billing', ...claude('You have reached your specified API usage limits. You will regain access on 2027-01-01.')],
    ['billing', ...claude("You're out of extra usage. Add more at claude.ai/settings/usage and keep going.")],
    ['refused', ...claude('Version 2.2.0 or newer is required.', { api_error: 'claude_code_version_too_old' })],
    ['billing', ...codex('You hit your spend cap set by the owner of your workspace.')],
    ['refused', ...codex('unexpected status 403 Forbidden: Country, region, or territory not supported')],
    ['login-lost', ...codex('Missing environment variable: `OWN_KEY`.')],
  ])('%s, in the middle of a run too: %s %j', ([kind, agent, event]) => {
    expect(read(agent, [REPLY[agent], event], { code: 1 }).kind).toBe(kind);
  });

  test.for([claude('Something new.'), codex('Something new.')])('%s in unknown words', ([agent, event]) => {
    expect(read(agent, [event], { code: 1 })).toMatchObject({
      kind: 'unanswered',
      detail: expect.stringContaining('new'),
    });
    expect(read(agent, [], { code: 1, stderr: 'Something new.' }).kind).toBe('unanswered');
    expect(read(agent, [REPLY[agent], event], { code: 1 }).kind).toBe('interrupted');
    for (const exit of [TIMED_OUT, STOPPED, { code: 139 }, {}]) expect(read(agent, [], exit).kind).toBe('interrupted');
  });

  test('a config.toml that Codex refuses is named with its line', () => {
    const stderr = 'WARNING: proceeding\nError loading config.toml:\n/login/config.toml:10:10: unclosed array\n';
    const detail = 'refused: Error loading config.toml: /login/config.toml:10:10: unclosed array';
    expect(read('codex', [], { code: 1, stderr })).toMatchObject({ kind: 'refused', detail });
  });
});

describe('words about quotas', () => {
  test.each([
    ["You've hit your limit · resets 2am (Asia/Shanghai)", '2026-12-25T18:00:00.000Z'],
    ['Claude AI usage limit reached|1798201203', '2026-12-25T12:20:03.000Z'],
    ['5-hour limit reached ∙ resets 3pm', '2026-12-25T15:00:00.000Z'],
    ['You’re out of extra usage', undefined],
  ])('a notice given as a good result is a limit: %s', (notice, resetsAt) => {
    expect(read('claude', [result(notice)])).toMatchObject({ kind: 'usage-limit', resetsAt });
  });

  test.each([
    'Usage limit reached errors are now retried.',
    'The banner now says "You\'ve hit your limit · resets 2am".',
    "You've hit your limit.\n\nThat message comes from src/quota.ts, line 12.",
  ])('an answer about limits is none: %j', (answer) => {
    expect(read('claude', [result(answer)]).kind).toBe('completed');
  });

  test('what a tool prints decides nothing', () => {
    const printed = linesOf('claude-429-usage-limit').join('\n');
    expect(read('claude', [toolOutput(printed), result('Done.')]).kind).toBe('completed');
    expect(read('claude', [REPLY.claude, toolOutput(printed)], { code: 1, stderr: printed }).kind).toBe('interrupted');
    const item = { id: '1', type: 'command_execution', aggregated_output: 'You’ve hit your usage limit.' };
    expect(read('codex', [{ type: 'item.completed', item }], { code: 1 }).kind).toBe('interrupted');
  });

  test('a bare 429 is an outage', () => {
    expect(read('claude', [result('', { is_error: true, api_error_status: 429 })]).kind).toBe('outage');
  });
});

test('a long result is cut between words, so no half of a secret is left', () => {
  const { events } = read('claude', [toolOutput(`${'word '.repeat(46)}made-up-secret-of-some-length\n2\n3\n4\n5`)]);
  expect(events).toEqual([`output ${'word '.repeat(46)}…\n2\n3 (and 2 more lines)`]);
});

test('what a wrapper prints among the events is shown, and harms nothing', () => {
  const ending = read('claude', ['Using account a', '{"cut', ...linesOf('claude-success')]);
  expect(ending.kind).toBe('completed');
  expect(ending.events.slice(0, 2)).toEqual(['note Using account a', 'note {"cut']);
});

test.each([
  'claude-usage-warning',
  'claude-429-usage-limit',
  'codex-success',
  'codex-429-usage-limit',
  'gemini-success',
  'gemini-401',
  'opencode-success',
  'opencode-401',
])('any value in any field of %s still gives a valid ending', (name) => {
  const mutation = fc.tuple(fc.integer({ min: 2, max: 40 }), fc.nat(40), fc.jsonValue({ maxDepth: 2 }));
  const survives = ([every, start, value]) => {
    let field = start;
    const lines = linesOf(name)
      .filter((line) => line.startsWith('{'))
      .map((line) => JSON.parse(line, (_, own) => (field++ % every ? own : value)));
    expect(read(name.split('-')[0], lines).spend.costUsd).toBeGreaterThanOrEqual(0);
  };
  fc.assert(fc.property(mutation, survives), { seed: 1, numRuns: 150 });
});
