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
  ['REPO=https://github.com/acme/shop.git\nWORKDIR=~/a b', { REPO: 'acme/shop', WORKDIR: '/home/me/a b' }],
  ['TEST_COMMAND=grep a#b "c # d" $HOME # why', { TEST_COMMAND: 'grep a#b "c # d" $HOME' }],
  [String.raw`TEST_COMMAND="printf \"%s\n\" \$X"`, { TEST_COMMAND: String.raw`printf "%s\n" $X` }],
  ['TEST_COMMAND="./a b" && "./c"', { TEST_COMMAND: '"./a b" && "./c"' }],
  [
    'PROMPT_APPEND_TEXT="一\n# 二"\nCOMMIT_GUIDANCE=don\'t',
    { PROMPT_APPEND_TEXT: '一\n# 二', COMMIT_GUIDANCE: "don't" },
  ],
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
  [Buffer.from(`\ufeff${BASE}`, 'utf16le'), /UTF-16/],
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
