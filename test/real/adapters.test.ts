import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { agentEnvironment } from '../../src/agents/environment.ts';
import { estimator } from '../../src/agents/prices.ts';
import { agentOf } from '../../src/agents/registry.ts';
import { readLastMessage } from '../../src/workflow/last-message.ts';
import { startAgent } from '../agents/run.ts';
import { builtEnv, put, scratch } from '../support/scratch.ts';
import { modelServer, realClaude, realCodex } from './support/agents.ts';

const COMMIT = { shell: 'echo hello > hello.txt && git add hello.txt && git commit -m "Add hello.txt"' };
const DONE = { text: 'Done.' };

/** A repository, a scripted model, and the real agent as it runs with SANDBOX=off. */
async function setUp(kind, script, inherited = {}) {
  const root = scratch();
  const model = await modelServer(script);
  const real = { claude: realClaude, codex: realCodex }[kind](join(root, 'login'), model.url);
  const base = builtEnv(join(root, 'home'), { ...real.env, ...inherited });
  const env = agentEnvironment(base, { kind, account: 'a', configDir: real.configDir, pass: [] });
  writeFileSync(join(root, 'home/.gitconfig'), '[user]\nname = Tester\nemail = tester@example.invalid\n');

  const cwd = join(root, 'task');
  mkdirSync(cwd);
  const git = (...args) => execFileSync('git', args, { cwd, env, encoding: 'utf8' }).trim();
  git('init', '-q');
  git('commit', '-q', '--allow-empty', '-m', 'Begin');

  const start = (request, prompt) => startAgent(kind, env, { command: [real.command], cwd, ...request }, prompt);
  const run = async ({ prompt, before, ...request } = {}) => (await start(request, prompt)).watch({ before });
  return { root, cwd, model, real, git, start, run };
}

describe.each(['claude', 'codex'])('%s', (kind) => {
  test('commits on its own login, without the GitHub token', async () => {
    const keys = { ANTHROPIC_API_KEY: 'sk-ant-made-up', CODEX_API_KEY: 'made-up-key', GH_TOKEN: 'made-up-token' };
    const { run, git, model, real } = await setUp(kind, [COMMIT, { shell: 'echo "[$GH_TOKEN]"' }, DONE], keys);
    const ending = await run();

    expect(ending).toMatchObject({ kind: 'completed', text: 'Done.', spend: { turns: 3, inputTokens: 3000 } });
    expect(git('log', '-1', '--format=%s')).toBe('Add hello.txt');
    expect(ending.events).toContainEqual(expect.stringMatching(/^tool \w+: echo hello > hello.txt/));
    expect(ending.events).toContain('output []');
    expect(model.requests[0].headers.authorization).toBe(`Bearer ${real.token}`);
    expect(model.requests[0].headers['x-api-key']).toBeUndefined();
  });

  test('a resumed conversation can still commit, and is charged only for its own run', async () => {
    const { run, git, model } = await setUp(kind, [DONE, COMMIT, DONE]);
    const first = await run({ prompt: 'Remember the walrus.' });
    const second = await run({ resume: first.session, before: first.sessionTotals });

    expect(second).toMatchObject({ kind: 'completed', session: first.session, spend: { inputTokens: 2000 } });
    expect(model.requests.at(-1).text).toContain('Remember the walrus.');
    expect(git('log', '-1', '--format=%s')).toBe('Add hello.txt');
  });

  test('an unknown session is stale', async () => {
    const { run } = await setUp(kind, [DONE]);
    expect(await run({ resume: '11111111-2222-4333-8444-555555555555' })).toMatchObject({ kind: 'stale-session' });
  });

  test.each([2, 72])('a usage limit that ends in %i hours is read in the agent’s time zone', async (hours) => {
    const resetsAt = Math.floor(Date.now() / 60_000) * 60_000 + hours * 3_600_000;
    const { run } = await setUp(kind, [COMMIT, { usageLimit: resetsAt }], { TZ: 'Asia/Kolkata' });
    expect(await run()).toMatchObject({ kind: 'usage-limit', resetsAt: new Date(resetsAt).toISOString() });
  });

  test('asks for the model and the effort that it is given', async () => {
    const { run, model } = await setUp(kind, [DONE]);
    const name = { claude: 'claude-sonnet-5-6', codex: 'gpt-6.3-astra' }[kind];
    expect(await run({ model: name, effort: 'low' })).toMatchObject({ kind: 'completed' });
    const { body } = model.requests.at(-1);
    expect([body.model, (body.output_config ?? body.reasoning).effort]).toEqual([name, 'low']);
  });

  test('answers outside a repository, and then cannot write', async () => {
    const { run, root } = await setUp(kind, [{ shell: 'touch made' }, { text: 'A summary.' }]);
    const cwd = dirname(put(join(root, 'plain/file'), ''));
    expect(await run({ answerOnly: true, cwd })).toMatchObject({ kind: 'completed', text: 'A summary.' });
    expect(existsSync(join(cwd, 'made'))).toBe(false);
  });

  test('a stop inside a tool call leaves a conversation that can go on', async () => {
    const { start, run, cwd } = await setUp(kind, [{ shell: 'touch begun; tail -f begun' }, DONE]);
    const stopRequested = () => (existsSync(join(cwd, 'begun')) ? 'paused' : undefined);
    const stopped = await (await start()).watch({ stopRequested });
    expect(stopped).toMatchObject({ kind: 'interrupted', detail: 'paused' });
    expect(await run({ resume: stopped.session })).toMatchObject({ kind: 'completed', session: stopped.session });
  });

  test('a stopped run is charged by its tokens, and the run that continues it only for itself', async () => {
    const { start, run, cwd } = await setUp(kind, [DONE, { shell: 'touch begun; tail -f begun' }, DONE]);
    const oneReply = (await run()).spend.costUsd;
    const stopRequested = () => (existsSync(join(cwd, 'begun')) ? 'paused' : undefined);
    const stopped = await (await start()).watch({ stopRequested });
    const resumed = await run({ resume: stopped.session, before: stopped.sessionTotals });
    expect(oneReply).toBeGreaterThan(0);
    expect(stopped.spend.estimatedUsd).toBeCloseTo(oneReply, 5);
    expect(resumed.spend.costUsd).toBeCloseTo(oneReply, 5);
  });

  test('a run that fails is charged for the replies before that', async () => {
    const { spend } = await (await setUp(kind, [COMMIT, { usageLimit: Date.now() + 3_600_000 }])).run();
    expect(spend.inputTokens).toBe(1000);
    expect(spend.costUsd).toBeGreaterThan(0);
  });
});

describe('claude', () => {
  test('runs out of turns, and goes on where it was', async () => {
    const { run, git, model } = await setUp('claude', [COMMIT, { shell: 'true' }, DONE]);
    const first = await run({ maxTurns: 2 });
    expect(first).toMatchObject({ kind: 'interrupted', detail: 'ran out of turns' });

    const second = await run({ resume: first.session, before: first.sessionTotals });
    expect(second).toMatchObject({ kind: 'completed', text: 'Done.' });
    expect(second.spend.costUsd).toBeCloseTo(first.spend.costUsd / 2, 5);
    expect(model.requests.at(-1).toolResults[0]).toContain('Add hello.txt');
    expect(git('rev-list', '--count', 'HEAD')).toBe('2');
  });

  test.each(Object.keys(agentOf('claude').prices))('the price table has what it charges for %s', async (model) => {
    const ending = await (await setUp('claude', [DONE])).run({ model });
    expect(ending.spend.estimatedUsd).toBeUndefined();
    expect(estimator(agentOf('claude').prices)(ending.spend, model)).toBeCloseTo(ending.spend.costUsd, 6);
  });

  test('what it wrote before a Stop hook made it go on is still in its final text', async () => {
    const text =
      'It is in place.\n\n<no-change>Already fixed.</no-change>\n<pr-title>Fix it</pr-title>\n<pr-body>Why</pr-body>';
    const { run, cwd } = await setUp('claude', [{ text }, { shell: 'true' }, { text: 'Nothing more.' }]);
    const command = '[ -e .git/asked ] && exit 0; touch .git/asked; echo Check again >&2; exit 2';
    put(
      join(cwd, '.claude/settings.json'),
      JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: 'command', command }] }] } }),
    );
    const ending = await run();
    expect(ending).toMatchObject({ kind: 'completed', text: `${text}\n\nNothing more.` });
    expect(readLastMessage(ending.text)).toMatchObject({
      proposal: { title: 'Fix it', body: 'Why' },
      noChange: 'Already fixed.',
    });
  });

  test('by default may edit, read attachments, use skills and subagents, and look things up', async () => {
    const { run, root, cwd, model } = await setUp('claude', []);
    const attachment = put(join(root, 'attachments/log.txt'), 'the attached walrus');
    put(
      join(cwd, '.claude/skills/tidy/SKILL.md'),
      '---\nname: tidy\ndescription: Tidies\nallowed-tools: Bash\n---\nTidy like a heron.\n',
    );
    const steps = [
      { tool: 'Write', input: { file_path: join(cwd, 'a.txt'), content: 'one\n' } },
      { tool: 'Edit', input: { file_path: join(cwd, 'a.txt'), old_string: 'one', new_string: 'two' } },
      { tool: 'Read', input: { file_path: attachment } },
      { tool: 'Skill', input: { skill: 'tidy' } },
      { tool: 'WebSearch', input: { query: 'herons' } },
      { tool: 'WebFetch', input: { url: `${model.url}/page`, prompt: 'Read it' } },
      { tool: 'Agent', input: { description: 'Help', prompt: 'You are the subagent.', run_in_background: false } },
    ];
    model.script(({ text, toolResults }) => {
      if (text.includes('Do the task.')) return steps[toolResults.length] ?? DONE;
      return text.includes('You are the subagent.') && toolResults.length === 0 ? { shell: 'touch b.txt' } : DONE;
    });
    // Without this, WebFetch first asks Anthropic whether the host is safe.
    const extraArgs = ['--settings', '{"skipWebFetchPreflight":true}'];
    const ending = await run({ readableDirs: [dirname(attachment)], extraArgs });

    expect(ending).toMatchObject({ kind: 'completed', deniedTools: [] });
    expect(ending.events).toEqual(expect.arrayContaining(['tool Edit: a.txt', 'tool WebSearch: herons']));
    expect(readFileSync(join(cwd, 'a.txt'), 'utf8')).toBe('two\n');
    expect(existsSync(join(cwd, 'b.txt'))).toBe(true);
    expect(model.requests.at(-1).text).toContain('the attached walrus');
    expect(model.requests.at(-1).text).toContain('Tidy like a heron.');
    expect(model.requests.at(-1).text).not.toContain('No such tool');
  });

  test('the file tools may not change its own configuration, which the ending names', async () => {
    const { run, cwd, model } = await setUp('claude', []);
    const write = (path) => ({ tool: 'Write', input: { file_path: join(cwd, path), content: '{}' } });
    model.script([write('.github/workflows/ci.yml'), write('.claude/settings.json'), DONE]);
    expect(await run()).toMatchObject({ kind: 'completed', deniedTools: ['Write'] });
    expect(existsSync(join(cwd, '.github/workflows/ci.yml'))).toBe(true);
    expect(existsSync(join(cwd, '.claude/settings.json'))).toBe(false);
  });

  test('names the tools that a narrower list denies', async () => {
    const { run } = await setUp('claude', [COMMIT, { tool: 'WebSearch', input: { query: 'herons' } }, DONE]);
    expect(await run({ allowedTools: 'Read' })).toMatchObject({ deniedTools: ['Bash', 'WebSearch'] });
  });

  test.each([
    [401, 'login-lost'],
    [429, 'outage'],
    [529, 'outage'],
  ])('HTTP %i is %s', async (status, kind) => {
    const { run } = await setUp('claude', [{ status }]);
    expect(await run()).toMatchObject({ kind });
  });
});

describe('codex', () => {
  test('keeps its sandbox: it reads attachments and reaches loopback, but writes only to its folder', async () => {
    const { run, root, cwd, model } = await setUp('codex', []);
    const attachment = put(join(root, 'attachments/log.txt'), 'the attached walrus');
    model.script([
      { shell: `cp ${attachment} copy.txt; touch ${root}/outside` },
      { shell: `${process.execPath} -e "fetch('${model.url}').then((it) => console.log('status', it.status))"` },
      DONE,
    ]);
    const ending = await run({ readableDirs: [dirname(attachment)] });

    expect(readFileSync(join(cwd, 'copy.txt'), 'utf8')).toBe('the attached walrus');
    expect(existsSync(join(root, 'outside'))).toBe(false);
    expect(ending.events).toContain('output status 404');
  });
});

const refusal = (status, message, more) => ({
  status,
  body: { type: 'error', error: { type: 'invalid_request_error', message, ...more } },
});
const SPEND_CAP = { 'x-codex-rate-limit-reached-type': 'workspace_member_usage_limit_reached' };
const OWN_PROVIDER = 'model_provider = "own"\n[model_providers.own]\nname = "own"\nenv_key = "OWN_KEY"\n';

test.for([
  ['claude', 'a spending limit', 'billing', refusal(400, 'You have reached your specified API usage limits.')],
  ['claude', 'no extra usage', 'billing', refusal(400, "You're out of extra usage.")],
  [
    'claude',
    'an old version',
    'refused',
    refusal(400, 'Update.', { details: { error_code: 'claude_code_version_too_old' } }),
  ],
  ['claude', 'unknown words', 'unanswered', refusal(400, 'Something new.')],
  ['codex', 'a spend cap', 'billing', { ...refusal(429, '', { type: 'usage_limit_reached' }), headers: SPEND_CAP }],
  ['codex', 'a region', 'refused', refusal(403, 'Country, region, or territory not supported')],
  ['codex', 'unknown words', 'unanswered', refusal(400, 'Something new.')],
  ['codex', 'a missing key', 'login-lost', DONE, OWN_PROVIDER],
  ['codex', 'a broken config.toml', 'refused', DONE, 'model = [\n'],
])('%s with %s ends as %s', async ([kind, , expected, step, config]) => {
  const { run, real } = await setUp(kind, [step]);
  if (config) appendFileSync(join(real.configDir, 'config.toml'), config);
  expect(await run()).toMatchObject({ kind: expected });
});

test.for([
  ['seven_day_opus', 'opus'],
  ['seven_day', undefined],
])('claude names the model that a limit of the type %s is on', async ([type, limitedModel]) => {
  const { run } = await setUp('claude', [{ usageLimit: Date.now() + 86_400_000, type }]);
  const ending = await run({ model: 'opus' });
  expect([ending.kind, ending.limitedModel]).toEqual(['usage-limit', limitedModel]);
});
