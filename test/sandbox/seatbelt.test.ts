// Seatbelt cannot be run on Linux, so these read the profile as it does: the last line that fits a path decides.
import { readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { agentOf } from '../../src/agents/registry.ts';
import { PROXY_PORT } from '../../src/sandbox/access.ts';
import { rig } from './rig.ts';

const ODD = '~/odd ")) (allow default) ((';

function profileOf({ wrapper }) {
  return wrapper[wrapper.indexOf('-p') + 1];
}

function rightsAt(confined, path) {
  const parameters = Object.fromEntries(
    confined.wrapper.flatMap(
      (word) =>
        /^(PATH_\d+)=(.*)/s
          .exec(word)
          ?.slice(1)
          .reduce((a, b) => [[a, b]]) ?? [],
    ),
  );
  const lines = profileOf(confined)
    .split('\n')
    .filter((line) => `${path}/`.startsWith(`${parameters[/PATH_\d+/.exec(line)]}/`));
  return ['read', 'write']
    .filter((right) => lines.findLast((line) => line.includes(`file-${right}`))?.startsWith('(allow'))
    .join();
}

test('the profile gives each path the rights of the table, and holds none of their names', () => {
  const files = { [`${ODD}/a`]: '', '~/work/other': '', '~/.ssh/id': '', '~/.rustup/a': 'rust' };
  const { confine, at, cwd, home } = rig({ platform: 'darwin', files, read: [ODD, '~/work'] });
  const confined = confine(['true']);
  const { HOME, TMPDIR } = confined.env;

  const paths = [cwd, HOME, TMPDIR, ODD, '~/work/other', '~/work/app', '~/.ssh/id', '~/.ccloop/app/.env'];
  expect(paths.map((path) => rightsAt(confined, at(path)))).toEqual([
    ...Array(3).fill('read,write'),
    'read',
    'read',
    '',
    '',
    '',
  ]);
  expect(profileOf(confined)).toMatch(/^\(version 1\)\n\(deny default\)/);
  expect(profileOf(confined)).not.toContain(home);
  expect(readFileSync(join(HOME, '.rustup/a'), 'utf8')).toBe('rust');
});

test.for([
  [{ ports: [5432] }, true, [`localhost:${PROXY_PORT}`, 'localhost:5432']],
  [{ network: 'host' }, true, ['*:*']],
  [{ network: 'host' }, false, []],
])('with %j and online %s, a program may connect to %j', ([options, online, targets]) => {
  const confined = rig({ platform: 'darwin', ...options }).confine(['true'], { online });

  expect(profileOf(confined).match(/(?<=remote ip ")[^"]+/g) ?? []).toEqual(targets);
});

test('an agent finds its login and settings through links, and can change only the login', () => {
  const files = { '~/.codex/auth.json': '{}', '~/.codex/config.toml': '', '~/.codex/history.jsonl': '' };
  const { confine, env, home, privateDir, at } = rig({ platform: 'darwin', files });
  const confined = confine(['true'], agentOf('codex').needs({ env, home, privateDir }, []));

  expect(realpathSync(join(confined.env.HOME, '.codex/auth.json'))).toBe(at('~/.codex/auth.json'));
  expect(Object.keys(files).map((path) => rightsAt(confined, at(path)))).toEqual(['read,write', 'read', '']);
  expect(profileOf(confined)).not.toContain('SecurityServer');
  expect(profileOf(confine(['true'], { keychain: true }))).toContain('SecurityServer');
});
