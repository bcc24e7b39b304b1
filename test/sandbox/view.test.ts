import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeEach, expect, test } from 'vitest';
import { systemRules } from '../../src/sandbox/system.ts';
import { needsSandbox } from '../support/needs.ts';
import { put, scratch } from '../support/scratch.ts';
import { rig } from './rig.ts';

beforeEach(needsSandbox);

const prints = (file) => `#!/bin/sh\ncat "${file}"\n`;
const filesOf = (names) => Object.fromEntries(names.map((name) => [name, 'text']));

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

test.for([
  ['nvm', '~/.nvm/versions/node/v20/bin', '~/.nvm/versions/node/v20/lib/node_modules/a.js', '~/.npmrc.bak'],
  ['shims', '~/.goenv/shims', '~/.goenv/versions/1/go', '~/.goenv/.env'],
  ['rustup', '~/.cargo/bin', '~/.rustup/toolchains/stable/rustc', '~/.cargo/credentials.toml'],
  ['volta', '~/.volta/bin', '~/.volta/tools/image/node', '~/.netrc'],
  ['conda', '~/miniconda3/bin', '~/miniconda3/conda-meta/history', '~/miniconda3/.condarc'],
  ['a JDK', '~/jdk/bin', '~/jdk/release', '~/jdk.txt'],
  ['pip --user', '~/.local/bin', '~/.local/lib/python3/a.py', '~/.local/share/keyrings/login'],
  ['a tool that keeps its token beside its programs', '~/.fly/bin', '~/.fly/bin/data', '~/.fly/config.yml'],
])('%s on PATH works, and shows no credential', ([, folder, needed, secret]) => {
  const files = { [`${folder}/tool`]: prints(needed.replace('~', 'HOME')), [needed]: 'works', [secret]: 'secret' };
  const { sh, readable } = rig({ files, path: [folder] });

  expect(sh('tool')).toBe('works');
  expect(readable([secret])).toEqual([]);
  expect(sh(`touch ${folder}/new`)).toContain('Read-only file system');
});

test('links on PATH lead to their programs, also when they are made after the first call', () => {
  const files = {
    '~/pipx/tool/pyvenv.cfg': 'works',
    '~/pipx/tool/bin/tool': '#!HOME/python/bin/run\n',
    '~/python/bin/run': prints('HOME/pipx/tool/pyvenv.cfg'),
    '~/dotfiles/bin/other': '',
  };
  const { sh, at } = rig({ files, path: ['~/bin'] });
  link('dotfiles/bin', at('~/bin'));
  const offline = { online: false, privateDir: undefined };
  expect(sh('tool', offline)).toContain('not found');

  link(at('~/pipx/tool/bin/tool'), at('~/bin/tool'));
  expect(sh('tool', offline)).toBe('works');
});

test.for([
  ['a package with a build beside it', ['~/npm/node_modules/@a/cli/cli.js']],
  ['a script with its modules', ['node', '~/scripts/agent.js']],
  ['a wrapper', ['~/wrapper.sh']],
  ['a script in the clone', ['~/work/app/agent.sh']],
])('an agent that is %s runs from anywhere', ([, words]) => {
  const files = {
    '~/npm/node_modules/@a/cli/cli.js': "#!/usr/bin/env node\nrequire('@a/cli-linux');",
    '~/npm/node_modules/@a/cli-linux/index.js': "console.log('works');",
    '~/scripts/agent.js': "require('./words.js');",
    '~/scripts/words.js': "console.log('works');",
    '~/wrapper.sh': '#!/bin/sh\ncat ~/keys.txt 2>/dev/null\nexec node ~/scripts/agent.js\n',
    '~/work/app/agent.sh': '#!/bin/sh\necho works\n',
    ...filesOf(['~/keys.txt', '~/scripts/keys.txt', '~/work/app/.env']),
  };
  const { run, readable, at } = rig({ files });
  const commands = [words.map(at)];

  expect(run(commands[0], { commands })).toBe('works');
  expect(readable(['~/keys.txt', '~/scripts/keys.txt', '~/work/app/.env'], { commands })).toEqual([]);
});

const GUARDED = ['~/.ssh/id', '~/.ccloop/app/.env', '~/work/app/bin/.env', '~/work/app/.git/config', '~/.aws/config'];
const KEY = '~/work/app/.git/git-crypt/keys/default';

test.for([
  [{ path: ['~', '.', '', '~/..', '~/work/app', '~/work/app/bin', '~/.ssh'] }, []],
  [{ read: ['~'] }, ['~/notes', '~/work/other']],
  [{ read: ['~/..'] }, ['~/notes', '~/work/other']],
  [{ write: ['~/work'] }, ['~/work/other']],
  [{ read: [dirname(KEY).replace('/keys', '')] }, [KEY]],
])('%j shows only %j', ([options, shown]) => {
  const names = ['~/notes', '~/work/other', KEY, ...GUARDED];
  const { readable, sh, at } = rig({ files: filesOf(names), ...options });
  link('.ssh', at('~/keys'));

  expect(readable([...names, '~/keys/id'])).toEqual(shown);
  expect(sh('touch ~/work/app/new')).toContain('Read-only file system');
  expect(sh('touch ~/new /tmp/new /var/tmp/new ~/.cache/new new && echo works')).toBe('works');
  expect(existsSync(at('~/new'))).toBe(false);
});

test('the system’s files that are not for everyone are hidden', () => {
  const etc = scratch();
  const names = ['hosts', 'shadow', 'private/key'].map((name) => put(join(etc, name), 'text'));
  chmodSync(names[1], 0o640);
  chmodSync(dirname(names[2]), 0o710);
  const rules = systemRules({ [etc]: 3 }).filter(({ path }) => path.startsWith(etc));

  expect(rig().readable(names, { read: [etc], rules })).toEqual([names[0]]);
});

test('links that an agent leaves in its home lead nowhere at the next start', () => {
  const { sh, at } = rig({
    files: { '~/.npmrc': 'fund=false', '~/.nvmrc': '20', '~/.rustup/a': '', '~/mine/file': 'mine' },
  });
  const replace = (name, target) => `mv ~/${name} ~/${name}.old; ln -s ${at(target)} ~/${name}`;
  sh(
    [replace('.npmrc', '~/mine/file'), replace('.cache', '~/mine'), replace('.cargo', '~/mine'), 'chmod 0 ~/.m2'].join(
      '\n',
    ),
  );

  expect(sh('cat ~/.npmrc; test -d ~/.cache.old')).toBe('fund=false');
  expect([readdirSync(at('~/mine')), readFileSync(at('~/mine/file'), 'utf8')]).toEqual([['file'], 'mine']);
});

test('a link in the task’s folder opens nothing', () => {
  const { readable, cwd, at } = rig({ files: filesOf(['~/notes/a']) });
  link(at('~/notes'), join(cwd, '.git'));

  expect(readable(['.git/a'], { read: [join(cwd, '.git')] })).toEqual([]);
});

test('registry settings come without tokens, with their certificates, and a local registry is forwarded', () => {
  const npmrc =
    'registry=http://localhost:4873/\n//a/:_authToken=secret\n//b/:_authToken=$\u007bPASSED}\ncafile=HOME/ca.pem';
  const files = {
    '~/.npmrc': npmrc,
    '~/.config/pip/pip.conf': '[global]\nindex-url = https://me:secret@pypi.example/simple',
    ...filesOf(['~/ca.pem', '~/extra.pem']),
  };
  const variables = { PASSED: 'yes', NODE_EXTRA_CA_CERTS: '~/extra.pem' };
  const { sh, confine, readable } = rig({ files, variables, ports: [5432], hosts: ['pypi.example'] });
  const seen = sh('cat ~/.npmrc ~/.config/pip/pip.conf');

  expect(seen).toMatch(/localhost:4873.*PASSED.*https:\/\/pypi.example/s);
  expect(seen).not.toContain('secret');
  expect(readable(['~/ca.pem', '~/extra.pem'])).toHaveLength(2);
  expect(confine(['true'], { endpoints: ['https://model.example', 'http://127.0.0.1:4000/v1'] }).network).toEqual({
    ownLoopback: true,
    ports: [5432, 4000, 4873],
    hosts: ['pypi.example', 'model.example'],
  });
});

test('variables that lead nowhere inside are left out', () => {
  const gone = {
    SSH_AUTH_SOCK: '~/agent',
    XDG_RUNTIME_DIR: '~/run',
    TMPDIR: '~/tmp',
    DOCKER_HOST: 'unix:///none.sock',
  };
  const kept = { CARGO_HOME: '~/cargo', DATA: '~/data' };
  const { confine } = rig({ files: filesOf(['~/cargo/a']), variables: { ...gone, ...kept }, write: ['~/cargo'] });

  expect(Object.keys({ ...gone, ...kept }).filter((name) => confine(['true']).env[name])).toEqual(Object.keys(kept));
});
