import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Sandbox } from '../../src/sandbox/sandbox.ts';
import { Workspace } from '../../src/workspace/workspace.ts';
import { hasSandbox } from '../support/needs.ts';
import { builtEnv, scratch } from '../support/scratch.ts';

export const BRANCH = 'ai/issue-7';
export const RUN = { id: 'run-1', cause: 'interrupted' };

const PERSON = {
  GIT_AUTHOR_NAME: 'dev',
  GIT_AUTHOR_EMAIL: 'dev@example.com',
  GIT_COMMITTER_NAME: 'dev',
  GIT_COMMITTER_EMAIL: 'dev@example.com',
};

/** A bare remote, the user's clone of it, and a Workspace on that clone. git has no identity there. */
export function project(options = {}) {
  const root = scratch();
  const env = builtEnv(join(root, 'home'));
  const [origin, workdir, stateDir] = ['origin.git', 'my clone', 'state'].map((name) => join(root, name));
  const sh = (dir, script) =>
    execFileSync('sh', ['-ec', script], {
      cwd: dir,
      env: { ...env, ...PERSON },
      encoding: 'utf8',
      stdio: 'pipe',
    }).trimEnd();
  sh(
    root,
    `git init -q --bare -b main origin.git; git init -q -b main 'my clone'; cd 'my clone'; git remote add origin "${origin}"
     seq 20 >a.txt; echo ignored/ >.gitignore; git add .; git commit -qm first; git push -q origin main`,
  );
  const another = (more = {}) => {
    const { read = [], policy = {}, ...given } = { workdir, stateDir, remote: 'origin', env, ...options, ...more };
    const none = { write: [], ports: [], hosts: [], hidden: () => [], network: 'proxy' };
    const sandbox = new Sandbox({ ...given, ...none, read, isOn: hasSandbox() });
    return Object.assign(new Workspace({ ...given, sandbox }), { policy });
  };
  const workspace = another();
  let opened = {};
  /** As after task 7's run. With `message` the agent ended well, so what it left is committed. */
  const collect = ({ message = '', ...request } = {}, by = workspace) => {
    const leftovers = message ? { title: message, async runWithHooks() {} } : undefined;
    return by.collect('7', {
      base: 'main',
      branch: opened.branch,
      since: opened.commit,
      reason: RUN,
      leftovers,
      ...request,
    });
  };
  return {
    root,
    env,
    origin,
    workdir,
    stateDir,
    mirror: join(stateDir, 'repository.git'),
    workspace,
    another,
    sh,
    collect,
    /** Someone at another machine runs the script on a branch, and pushes. */
    colleague: (branch, script) =>
      sh(
        root,
        `rm -rf other; git clone -q -b ${branch} origin.git other; cd other; ${script}; git push -qf origin HEAD`,
      ),
    /** Takes task 7 as far as the moment that its agent starts. */
    async begin(more = {}, by = workspace) {
      const request = { base: 'main', branch: BRANCH, ...more };
      await by.fetch();
      await by.prepare('7', 'main');
      opened = { ...(await by.open('7', request)), branch: request.branch };
      return opened;
    },
    async deliver(by = workspace) {
      const { commit } = await collect({}, by);
      await by.close('7');
      return by.push(BRANCH, commit, 'main');
    },
  };
}

/** A shell script that writes a file and commits it under the file's name. */
export function commit(file, text = file) {
  return `echo '${text}' >${file}; git add ${file}; git commit -qm '${file}'`;
}

export function write(dir, path, content, mode) {
  mkdirSync(dirname(join(dir, path)), { recursive: true });
  writeFileSync(join(dir, path), content, { mode });
}

/** Every file and link under a folder, but for .git. */
export function treeOf(dir, prefix = '') {
  const entries = readdirSync(dir).flatMap((name) => {
    const path = join(dir, name);
    const stats = lstatSync(path);
    if (name === '.git') return [];
    if (stats.isDirectory()) return Object.entries(treeOf(path, `${prefix}${name}/`));
    if (stats.isSymbolicLink()) return [[prefix + name, `-> ${readlinkSync(path)}`]];
    return [[prefix + name, `${stats.mode & 0o100 ? 'x' : '-'} ${readFileSync(path, 'latin1')}`]];
  });
  return Object.fromEntries(entries);
}
