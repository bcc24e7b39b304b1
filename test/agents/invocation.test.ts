import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentOf } from '../../src/agents/registry.ts';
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
  expect(commandLine('codex', { model: 'm', resume: 'id' })).toMatch(
    /^codex exec --json .* -s workspace-write -C \/repo --add-dir \/repo\/.git -m m resume id -$/,
  );
  expect(
    commandLine('codex', { command: ['codex', 'exec'], model: 'm', extraArgs: ['-s', 'read-only', '-m', 'n'] }),
  ).toMatch(/^codex exec --json( -c \S+)+ -C \/repo --add-dir \S+ -s read-only -m n -$/);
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
