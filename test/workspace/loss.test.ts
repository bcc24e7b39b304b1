// Whatever becomes of a task's folder or of the user's clone, commits that a run made are not lost.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listBackups } from '../../src/workspace/backups/backups.ts';
import { BRANCH, commit, project, RUN, treeOf, write } from './project.ts';

const KEY = `ghp_${'a1'.repeat(18)}`;

/** Task 7 has one commit, `work`, that was never pushed. */
async function paused(options = {}) {
  const world = project(options);
  const { dir } = await world.begin();
  world.sh(dir, commit('work'));
  await world.collect();
  await world.workspace.close('7');
  const delivered = () => world.sh(world.origin, `git log --reverse --format=%s main..${BRANCH}`).split('\n');
  return { ...world, dir, delivered };
}

test.for([
  ['its folder is deleted', ({ dir }) => rmSync(dir, { recursive: true })],
  ['its .git is deleted', ({ dir }) => rmSync(join(dir, '.git'), { recursive: true })],
  ['its branch is deleted', ({ sh, dir }) => sh(dir, `git switch -q main; git branch -qD ${BRANCH}`)],
  ['ccloop’s note of it is damaged', ({ stateDir }) => write(stateDir, 'workspaces/.notes/7.json', '')],
  ['the workdir is cloned afresh', ({ sh, root }) => sh(root, "rm -rf 'my clone'; git clone -q origin.git 'my clone'")],
])('unpushed work is delivered after %s', async ([, mishap]) => {
  const world = await paused();
  mishap(world);
  const restarted = world.another();
  await world.begin({}, restarted);
  expect(await world.deliver(restarted)).toEqual({ pushed: true });
  expect([world.delivered(), listBackups(world.stateDir)]).toEqual([['work'], []]);
});

test('and after the workdir and the state dir have both moved', async () => {
  const { another, begin, deliver, delivered, workdir, stateDir } = await paused();
  for (const path of [workdir, stateDir]) renameSync(path, `${path} moved`);
  const moved = another({ workdir: `${workdir} moved`, stateDir: `${stateDir} moved` });
  await begin({}, moved);
  await deliver(moved);
  expect(delivered()).toEqual(['work']);
});

test('and on a board, after the user has rewritten the base and collected its garbage', async () => {
  const { begin, deliver, sh, workdir } = await paused({ remote: undefined });
  sh(
    workdir,
    'git remote remove origin; git commit -q --amend -m other; git reflog expire --expire=now --all; git gc -q --prune=now',
  );
  const { dir } = await begin();
  expect(sh(dir, 'git fsck --no-dangling; git log --format=%s')).toBe('work\nfirst');
  expect(await deliver()).toEqual({ pushed: true });
});

test.for([
  ['on its branch', commit('mine')],
  ['on a detached HEAD', `git switch -q --detach; ${commit('mine')}`],
  ['on a branch of their own', `git switch -qc fix; ${commit('mine')}`],
])('what a person commits in the folder %s is part of the work', async ([, script]) => {
  const { begin, deliver, delivered, sh, dir } = await paused();
  sh(dir, script);
  await begin();
  await deliver();
  expect(delivered()).toEqual(['work', 'mine']);
});

test.for([
  ['rm -rf .git', 'its .git folder was removed'],
  ['rm -rf .git; git init -q', 'its history was replaced'],
  ['rm -rf .git; git init -q; git add .; git commit -qm anew', 'its history was replaced'],
  ['git checkout -q --orphan fresh', 'its history was replaced'],
  ['rm -rf .git; ln -s "$CLONE/.git" .git', 'its .git folder was removed'],
  ['echo garbage >.git/index', 'its index is broken'],
  [
    `git reset -q --soft "$(printf 'tree %s\\nparent %s\\nauthor x\\ncommitter x\\n\\nm' $(git rev-parse HEAD^{tree} HEAD) | git hash-object -w -t commit --literally --stdin)"`,
    'it has commits that git finds broken',
  ],
])('after `%s` the files are backed up, and a resume has them', async ([script, damage]) => {
  const { begin, collect, sh, dir, workdir } = await paused();
  const { commit: since } = await begin();
  const clone = treeOf(join(workdir, '.git'));
  sh(dir, `CLONE='${workdir}'; echo edited >>a.txt; echo fresh >b.txt; ${script}`);

  const collected = await collect({ message: 'rest' });
  expect(collected).toMatchObject({
    damage,
    commit: since,
    backup: { files: expect.arrayContaining(['a.txt', 'b.txt']) },
  });
  expect(await collect({ message: 'rest' })).toEqual(collected);
  expect(treeOf(join(workdir, '.git'))).toEqual(clone);
  await begin({ restore: RUN.id });
  expect(sh(dir, 'git status --porcelain')).toBe(' M a.txt\n?? b.txt');
});

test.for([
  ['its folder is deleted', ({ dir }) => rmSync(dir, { recursive: true }), ['work']],
  ['ccloop’s note is lost', ({ stateDir }) => rmSync(join(stateDir, 'workspaces/.notes/7.json')), ['work', 'more']],
  ['git is told to show another commit', ({ sh, dir }) => sh(dir, 'git replace HEAD~ HEAD~3'), ['work', 'more']],
  [
    'it is made to look pushed',
    ({ sh, dir }) => sh(dir, 'git update-ref refs/remotes/origin/main HEAD'),
    ['work', 'more'],
  ],
])('a committed secret is not pushed when %s', async ([, mishap, subjects]) => {
  const world = await paused();
  await world.begin();
  world.sh(world.dir, `${commit('.env', 'DB_PASSWORD=hunter2')}; ${commit('token.txt', KEY)}; ${commit('more')}`);
  mishap(world);
  await world.deliver();
  expect(world.delivered()).toEqual(subjects);
});

test('a push scans by itself, and sends nothing that it cannot read', async () => {
  const { workspace, sh, dir, mirror, origin } = await paused();
  const head = sh(dir, `${commit('token.txt', KEY)}; git rev-parse HEAD`);
  await expect(workspace.push(BRANCH, head, 'main')).rejects.toThrow('git log failed');
  sh(mirror, `git fetch -q '${dir}' HEAD`);
  expect((await workspace.push(BRANCH, head, 'main')).refusal).toContain('in token.txt');
  expect(sh(origin, 'git branch')).toBe('* main');
});

test('nothing that the agent put in its git config or hooks runs afterwards, for ccloop or for a person', async () => {
  const { workspace, begin, collect, sh, root, workdir } = project();
  sh(workdir, 'git config --global core.hooksPath .githooks');
  const { dir } = await begin();
  const ran = join(root, 'ran');
  const plant = `git config core.fsmonitor 'touch ${ran}'; git config filter.x.clean 'touch ${ran}; cat'; echo '* filter=x' >.gitattributes`;
  for (const folder of ['.git/hooks', '.githooks'])
    write(dir, `${folder}/pre-commit`, `#!/bin/sh\ntouch '${ran}'`, 0o755);
  sh(
    dir,
    `git init -q nested; (cd nested; ${commit('inner')}); git add .; git commit -qnm all; (cd nested; ${plant}; echo edited >>inner); ${plant}; echo edited >>a.txt`,
  );
  rmSync(ran, { force: true });

  await collect({ message: 'rest' });
  await workspace.close('7');
  sh(dir, 'echo mine >>a.txt; touch nested/inner; git status; git commit -qam mine');
  expect(existsSync(ran)).toBe(false);
});

test('links in .git lead ccloop to no file outside', async () => {
  const { begin, collect, sh, root } = project();
  const outside = join(root, 'outside');
  for (const name of ['config', 'index', 'alternates', 'pre-commit']) write(outside, name, 'mine');
  const before = treeOf(outside);
  const { dir } = await begin();
  sh(
    dir,
    `${commit('work')}; cd .git; rm -r config hooks objects/info; ln -s '${outside}/config' config; ln -s '${outside}/config' config.ccloop
    ln -s '${outside}' hooks; ln -s '${outside}' objects/info; mkdir lfs; ln -s '${outside}' lfs/objects`,
  );
  expect((await collect()).damage).toBeUndefined();
  await begin();
  expect(treeOf(outside)).toEqual(before);
});

test('a run has the user’s hooks and those that setup installed, but not those of the run before', async () => {
  const { workspace, begin, collect, sh, workdir } = project({ policy: { SETUP_COMMAND: 'set up' } });
  write(workdir, '.git/hooks/commit-msg', '#!/bin/sh\n', 0o755);
  const { dir } = await workspace.prepare('7', 'main');
  await workspace.beginSetUp('7', 'main');
  write(dir, '.git/hooks/pre-commit', '#!/bin/sh\n', 0o755);
  sh(dir, 'git config by.setup yes');
  await workspace.endSetUp('7', true);
  await begin();
  write(dir, '.git/hooks/post-commit', '#!/bin/sh\n', 0o755);
  sh(dir, 'git config by.agent yes');
  await collect();

  await begin();
  expect(readdirSync(join(dir, '.git/hooks'))).toEqual(['commit-msg', 'pre-commit']);
  expect(readFileSync(join(dir, '.git/config'), 'utf8').match(/setup|agent|hookspath/gi)).toEqual(['setup']);
});
