import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chooseInstance } from '../../src/cli/choose-instance.ts';
import { readAssignments, writeAssignment } from '../../src/config/env-file.ts';
import { MACHINE_OPTIONS, POLICY_OPTIONS } from '../../src/config/options.ts';
import { findPolicy } from '../../src/config/policy.ts';
import { configPath, homeOf, readRegistry, updateRegistry } from '../../src/config/registry.ts';
import { loadSettings } from '../../src/config/settings.ts';
import { appendLines } from '../../src/storage/files.ts';
import { encoded, SAVED_AS } from '../storage/saved-as.ts';
import { scratch } from '../support/scratch.ts';

const BASE = 'WORKER_ID=a\nWORKDIR=/srv/app\nREPO=acme/app\n';

function load(lines, policy = '') {
  const dir = scratch();
  writeFileSync(join(dir, '.env'), typeof lines === 'string' ? BASE + lines : lines);
  return loadSettings(dir, { HOME: '/home/me', MINE: 'a$&b' }, { name: 'policy', text: policy });
}

test.each([
  ['export max_turns = 50 # cap\r\n', { MAX_TURNS: 50 }],
  ['MAX_TURNS＝５０\nTRUSTED_USERS=@ann，bo', { MAX_TURNS: 50, TRUSTED_USERS: ['ann', 'bo'] }],
  ['MAX_TURNS=bad\nMAX_TURNS=7\nFIX_FAILING_CHECKS=No', { MAX_TURNS: 7, FIX_FAILING_CHECKS: false }],
  ['CLAUDE_ACCOUNT_LOCK_DIR="$HOME/locks"', { CLAUDE_ACCOUNT_LOCK_DIR: '/home/me/locks' }],
  [
    'CLAUDE_ACCOUNT_LOCK_DIR="$HOME/.ai-dispatcher-account-locks/"',
    { CLAUDE_ACCOUNT_LOCK_DIR: '/home/me/.ccloop-account-locks' },
  ],
  ['REPO=https://github.com/acme/shop.git\nWORKDIR=~/a b', { REPO: 'acme/shop', WORKDIR: '/home/me/a b' }],
  ['TEST_COMMAND=grep a#b "c # d" $HOME # why', { TEST_COMMAND: 'grep a#b "c # d" $HOME' }],
  [String.raw`TEST_COMMAND="printf \"%s\n\" \$X"`, { TEST_COMMAND: String.raw`printf "%s\n" $X` }],
  ['TEST_COMMAND="./a b" && "./c"', { TEST_COMMAND: '"./a b" && "./c"' }],
  [
    'PROMPT_APPEND_TEXT="一\n# 二"\nCOMMIT_GUIDANCE=don\'t',
    { PROMPT_APPEND_TEXT: '一\n# 二', COMMIT_GUIDANCE: "don't" },
  ],
  ['PROMPT_APPEND_TEXT=One\nPROMPT_APPEND_TEXT="$PROMPT_APPEND_TEXT and more"', { PROMPT_APPEND_TEXT: 'One and more' }],
  ['PROMPT_APPEND_TEXT="$PROMPT_APPEND_TEXT, alone"', { PROMPT_APPEND_TEXT: ', alone' }],
  ["COMMIT_GUIDANCE='Use $(pwd), $REPO'", { COMMIT_GUIDANCE: 'Use $(pwd), $REPO' }],
  [
    'TEST_COMMAND=make $(nproc) $J\nMAINTENANCE_TEST_COMMAND="$TEST_COMMAND"',
    { MAINTENANCE_TEST_COMMAND: 'make $(nproc) $J' },
  ],
  [
    'GH_TOKEN=t\nMY_SECRET=s\nDB=d\nAGENT_ENV_PASS=DB\nCOMMIT_GUIDANCE="No $GH_TOKEN $MY_SECRET $DB $MINE"',
    { COMMIT_GUIDANCE: 'No $GH_TOKEN $MY_SECRET $DB $MINE' },
  ],
  ['CLAUDE_CMD=sh -c "claude $(cat flags)"', { CLAUDE_CMD: ['sh', '-c', 'claude $(cat flags)'] }],
  ['GH_TOKEN=ab$HOME#c', { GH_TOKEN: 'ab$HOME#c' }],
  ['GH_TOKEN=$MINE', { GH_TOKEN: 'a$&b' }],
  ['GH_TOKEN=$NOPE\nGITHUB_TOKEN=b', { GH_TOKEN: 'b' }],
  ['GH_TOKEN=a\nGITHUB_TOKEN=', { GH_TOKEN: 'a' }],
  ['GH_TOKEN=a\nGITHUB_TOKEN=b', { GH_TOKEN: 'a' }],
  ['GITHUB_TOKEN=b\nGH_TOKEN=', { GH_TOKEN: 'b' }],
  ['WORKDIR="$HOME"/o\'brien', { WORKDIR: "/home/me/o'brien" }],
  [
    'TRUSTED_USERS="ann", "bo"\nCLAUDE_ACCOUNT=\'a\',\'b\'',
    { TRUSTED_USERS: ['ann', 'bo'], CLAUDE_ACCOUNT: ['a', 'b'] },
  ],
  ['CLAUDE_CMD=/opt/old one/codex-worker.sh', { CLAUDE_CMD: ['codex'], AGENT_KIND: 'codex' }],
  ['CLAUDE_CMD=~/bin/claude --x "a b"', { CLAUDE_CMD: ['/home/me/bin/claude', '--x', 'a b'], AGENT_KIND: 'claude' }],
])('reads %j as it is meant', (lines, expected) => {
  expect(load(lines).settings).toMatchObject(expected);
});

test.each([
  ['MAX_TURNS=lots', /\.env, line 4: MAX_TURNS must be a whole number/],
  ['\nsource other.env', /line 5: expected KEY=value/],
  ['TEST_COMMAND="npm test\nMAX_TURNS=1', /line 4: the quote that opens TEST_COMMAND/],
  ['WORKDIR=$NOWHERE/app', /WORKDIR uses \$NOWHERE, which is not set/],
  ['GH_TOKEN=$(gh auth token)', /never executed/],
  ['CLAUDE_ACCOUNT_LOCK_URL=$REDIS', /CLAUDE_ACCOUNT_LOCK_URL uses \$REDIS, which is not set/],
  ["WORKDIR='/my dir'/$HOME", /WORKDIR mixes single quotes and \$/],
  ['BOARD_ROOT=/b', /not both/],
  [`A=xx\n${'A=$A$A\n'.repeat(60)}`, /grows past/],
  [Buffer.from(BASE, 'utf16le'), /\.env is not UTF-8 text/],
  [encoded(`${BASE}PROMPT_APPEND_TEXT=不要删除`, 'gbk'), /line 4: PROMPT_APPEND_TEXT is not UTF-8 text/],
  ['PROMPT_APPEND_TEXT="$(cat docs/rules.md)"', /line 4: .*never executed.*PROMPT_APPEND_FILE/],
  ['PROMPT_APPEND_TEXT=`cat rules.md`', /never executed/],
  ['RULES=$(< rules.md)\nCOMMIT_GUIDANCE="Obey: $RULES"', /line 5: .*never executed/],
  ['PROMPT_APPEND_TEXT="$TEAM_RULES"', /is only \$TEAM_RULES, which no line above sets/],
  ['AGENT_ARGS=--append-system-prompt "$(cat rules.md)"', /never executed/],
  ['CLAUDE_CMD=claude --append-system-prompt "it\'s $(cat rules.md), isn\'t it"', /never executed/],
])('names the cause of a bad file (%#)', (lines, cause) => {
  expect(() => load(lines)).toThrow(cause);
});

test('a variable that is handed on loses a shell’s quotes, and one that only a shell could fill in is warned of', () => {
  const { extraEnv, warnings } = load(
    'AGENT_ENV_PASS=A,B,C,D,E\nA="$HOME/bin":/bin\nB={"a":1}\nC=$(cat key)\nD=$NOPE\nE=ssh -i "/my key"',
  );
  expect(extraEnv).toEqual({
    A: '/home/me/bin:/bin',
    B: '{"a":1}',
    C: '$(cat key)',
    D: '$NOPE',
    E: 'ssh -i "/my key"',
  });
  expect(warnings.join()).toMatch(/^[^,]*, line 7: C .*never executed.*line 8: D .*\$NOPE is not set\.$/);
});

test('.env can extend the policy’s guidance, and a variable that is left in guidance is warned of', () => {
  const policy = 'RULE=Be brief.\nPROMPT_APPEND_TEXT="$RULE"\nCOMMIT_GUIDANCE="Name $TICKET"';
  const { settings, warnings } = load('PROMPT_APPEND_TEXT="$PROMPT_APPEND_TEXT Be kind."', policy);
  expect(settings.PROMPT_APPEND_TEXT).toBe('Be brief. Be kind.');
  expect(warnings).toEqual([expect.stringMatching(/^policy, line 3: COMMIT_GUIDANCE .* \$TICKET as written/)]);
});

test.each(Object.entries(SAVED_AS))(
  '.env, .claude-account and config.json are read and added to as %s',
  async (_, save) => {
    const [dir, env] = [scratch(), { HOME: scratch() }];
    writeFileSync(join(dir, '.env'), save(`${BASE}COMMIT_GUIDANCE=用中文`.replaceAll('\n', '\r\n')));
    writeFileSync(join(dir, '.claude-account'), save('张三\r\n'));
    appendLines(join(dir, '.env'), ['BASE_BRANCH=主干']);
    const expected = { COMMIT_GUIDANCE: '用中文', CLAUDE_ACCOUNT: ['张三'], BASE_BRANCH: '主干' };
    expect(loadSettings(dir, env).settings).toMatchObject(expected);

    mkdirSync(homeOf(env));
    writeFileSync(
      configPath(env),
      save('{\n  // 两个\n  "maxRuns": 2,\n  "instances": {"a": {"stateDir": "~/a"},},\n}\n'),
    );
    await updateRegistry(env, (config) => ({ ...config, accounts: { 张三: { dailyBudgetUsd: 5 } } }));
    expect(readRegistry(env)).toMatchObject({ maxRuns: 2, accounts: { 张三: { dailyBudgetUsd: 5 } } });
    expect(readFileSync(configPath(env), 'utf8')).toMatch(/\/\/ 两个.*"~\/a"/s);
  },
);

test('in GBK a comment in .env does no harm, and an account file is refused by name', () => {
  const dir = scratch();
  writeFileSync(join(dir, '.env'), encoded(`# 这台机器\n${BASE}MAX_TURNS=5 # 上限`, 'gbk'));
  expect(loadSettings(dir, { HOME: dir }).settings.MAX_TURNS).toBe(5);
  writeFileSync(join(dir, '.claude-account'), encoded('张三', 'gbk'));
  expect(() => loadSettings(dir, { HOME: dir })).toThrow(/\.claude-account is not UTF-8 text/);
});

test.each([
  ['{\n"accounts": {"a": {\n"dailyBudgetUSD": 5}}}', /config\.json, line 3: accounts\.a: .*dailyBudgetUSD/],
  ['{\n"maxRuns": 2\n"v": 1}', /config\.json, line 3: this is not JSON/],
  ['{"v": 2, "later": true}', /newer ccloop/],
  [encoded('{"accounts": {"张三": {}}}', 'gbk'), /config\.json is not UTF-8 text/],
])('names the cause of a bad config.json (%#)', (content, cause) => {
  const env = { HOME: scratch() };
  mkdirSync(homeOf(env));
  writeFileSync(configPath(env), content);
  expect(() => readRegistry(env)).toThrow(cause);
});

test('a command may be a path with spaces, followed by arguments', () => {
  const program = join(scratch(), 'my codex');
  writeFileSync(program, '');
  expect(load(`CLAUDE_CMD=${program} --fast`).settings.CLAUDE_CMD).toEqual([program, '--fast']);
});

test('.env wins over the policy, which cannot set what belongs to the machine', () => {
  const policy = 'BASE_BRANCH=main\nTEST_COMMAND=make\nCLAUDE_CMD=evil\nHTTPS_PROXY=x';
  const { settings, warnings, extraEnv } = load('BASE_BRANCH=dev\nMAX_TURN=3\nno_proxy=a', policy);
  expect(settings).toMatchObject({ BASE_BRANCH: 'dev', TEST_COMMAND: 'make', CLAUDE_CMD: ['claude'] });
  expect(warnings.join('\n')).toMatch(/Did you mean MAX_TURNS\?\npolicy, line 3: CLAUDE_CMD is ignored/);
  expect(extraEnv).toEqual({ no_proxy: 'a' });
});

test('what init writes reads back the same', () => {
  const value = fc.string({ unit: fc.constantFrom(...'a"\'`\\$#%= \n中n') });
  const readsBack = (text) => {
    expect(readAssignments('f', writeAssignment('K', text))[0].value).toBe(text);
  };
  fc.assert(fc.property(value, readsBack), { seed: 1, numRuns: 1000 });
});

test("the policy comes from the default branch, else the workdir, and never a task's branch", async () => {
  const dir = scratch();
  const env = { PATH: process.env.PATH, HOME: dir };
  const onBranch = (text) => ({ env, readOnDefaultBranch: async () => text });
  execFileSync('git', ['init', '-q', '-b', 'ai/issue-1'], { cwd: dir, env });
  writeFileSync(join(dir, '.ai-dispatcher-policy.env'), 'local');
  expect(await findPolicy(onBranch('shared'), dir)).toMatchObject({ text: 'shared', source: 'default branch' });
  expect(await findPolicy(onBranch(undefined), dir)).toMatchObject({ text: 'local', source: 'workdir' });
  execFileSync('git', ['add', '.'], { cwd: dir, env });
  expect(await findPolicy(onBranch(undefined), dir)).toBeUndefined();
});

test('the registry is made only by an update, loses none, and leaves a bad file for its owner', async () => {
  const env = { HOME: scratch() };
  expect(readRegistry(env).maxRuns).toBe(4);
  expect(existsSync(homeOf(env))).toBe(false);
  const names = ['a', 'b.c', 'd'];
  const add = (name) => (config) => ({
    ...config,
    instances: { ...config.instances, [name]: { stateDir: join(env.HOME, name) } },
  });
  await Promise.all(names.map((name) => updateRegistry(env, add(name))));
  expect(Object.keys(readRegistry(env).instances).sort()).toEqual(names);
  expect(statSync(homeOf(env)).mode & 0o777).toBe(0o700);

  mkdirSync(join(env.HOME, 'd'));
  writeFileSync(join(env.HOME, 'd/.env'), BASE);
  expect(chooseInstance({ env, cwd: '/srv/app/src' }).name).toBe('d');
  expect(chooseInstance({ env: { ...env, AI_DISPATCHER_STATE_DIR: '~/a' }, cwd: '/' }).name).toBe('a');
  expect(() => chooseInstance({ env, cwd: '/srv/apple' })).toThrow('Name an instance: a, b.c, d.');

  writeFileSync(configPath(env), '{"maxRuns": "many"}');
  await expect(updateRegistry(env, add('e'))).rejects.toThrow(/config\.json.*maxRuns/);
  expect(readFileSync(configPath(env), 'utf8')).toBe('{"maxRuns": "many"}');
});

test('docs/settings.md holds the table of options (vitest --update rewrites it)', async () => {
  const page = join(import.meta.dirname, '../../docs/settings.md');
  const row = ([name, { required, otherwise, default: value, help }]) =>
    `| \`${name}\` | ${required ? 'required' : (otherwise ?? (value ? `\`${value}\`` : 'none'))} | ${help} |\n`;
  const tables = [MACHINE_OPTIONS, POLICY_OPTIONS].map((options) => Object.entries(options).map(row).join(''));
  const current = readFileSync(page, 'utf8').replace(/(?<=\| Setting .*\n\|[-|]+\n)(?:\|.*\n)*/g, () => tables.shift());
  expect(tables).toEqual([]);
  await expect(current).toMatchFileSnapshot(page);
});
