import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { agentOf } from '../../src/agents/agents.ts';
import { agentEnvironment, withoutCredentials } from '../../src/agents/environment.ts';
import { findProgram } from '../../src/processes/find-program.ts';
import { scratch } from '../support/scratch.ts';
import { REQUEST } from './run.ts';

const commandLine = (kind, request) =>
  agentOf(kind)
    .invocation({ ...REQUEST, command: [kind], cwd: '/repo', ...request })
    .argv.join(' ');

test('the user’s own permission mode replaces the default', () => {
  expect(commandLine('claude', {})).toContain('--permission-mode dontAsk');
  expect(commandLine('claude', { extraArgs: ['--permission-mode=auto'] })).not.toContain('dontAsk');
});

test('Codex gets every option once, ahead of resume', () => {
  expect(commandLine('codex', { gitDirs: ['/git'], model: 'm', resume: 'id' })).toMatch(
    /^codex exec --json .* -s workspace-write -C \/repo --add-dir \/git -m m resume id -$/,
  );
  expect(
    commandLine('codex', { command: ['codex', 'exec'], model: 'm', extraArgs: ['-s', 'read-only', '-m', 'n'] }),
  ).toMatch(/^codex exec --json( -c \S+)+ -C \/repo -s read-only -m n -$/);
});

describe('the environment', () => {
  const inherited = { USER: 'me', ANTHROPIC_BASE_URL: 'http://gateway.invalid' };
  const env = {
    ...inherited,
    GH_TOKEN: 'made-up-github-token',
    COPY_OF_IT: 'made-up-github-token',
    ANTHROPIC_API_KEY: 'made-up-inherited-key',
    CLAUDE_CODE_OAUTH_TOKEN: 'made-up-login',
    CODEX_API_KEY: 'made-up-codex-key',
  };
  const access = { kind: 'claude', account: 'a', pass: [] };

  test('loses every credential and nothing else', () => {
    expect(withoutCredentials(env, [])).toEqual(inherited);
    expect(agentEnvironment(env, access)).toEqual({ ...inherited, CLAUDE_ACCOUNT: 'a' });
  });

  test('keeps what the user passes on', () => {
    expect(agentEnvironment(env, { ...access, pass: ['ANTHROPIC_API_KEY'] }).ANTHROPIC_API_KEY).toBe(
      'made-up-inherited-key',
    );
  });

  test.each([
    ['claude', 'CLAUDE_CONFIG_DIR', 'ANTHROPIC_API_KEY'],
    ['codex', 'CODEX_HOME', 'CODEX_API_KEY'],
  ])('gives %s the login of its own account only', (kind, dirName, keyName) => {
    const account = { ...access, kind, configDir: '/a', apiKeyEnv: 'KEY_A', withhold: ['KEY_B'] };
    expect(agentEnvironment({ ...env, KEY_A: 'a-key', KEY_B: 'b-key' }, account)).toEqual({
      ...inherited,
      CLAUDE_ACCOUNT: 'a',
      [dirName]: '/a',
      [keyName]: 'a-key',
    });
  });

  test('refuses to charge another login when the account’s key is missing', () => {
    expect(() => agentEnvironment(env, { ...access, apiKeyEnv: 'KEY_A' })).toThrow(/KEY_A, which is not set/);
  });
});

test('a program is found as the shell finds it, with its link unresolved', () => {
  const dir = scratch();
  for (const folder of ['folder/tool', 'text', 'bin']) mkdirSync(join(dir, folder), { recursive: true });
  writeFileSync(join(dir, 'text/tool'), '');
  writeFileSync(join(dir, 'tool-1.0'), '', { mode: 0o755 });
  symlinkSync('../tool-1.0', join(dir, 'bin/tool'));
  const env = { PATH: ['missing', 'folder', 'text', 'bin'].map((folder) => join(dir, folder)).join(':') };

  expect(findProgram('tool', env)).toBe(join(dir, 'bin/tool'));
  expect(findProgram('./tool-1.0', env, dir)).toBe(join(dir, 'tool-1.0'));
  expect(findProgram('tool-1.0', env, dir)).toBeUndefined();
});
