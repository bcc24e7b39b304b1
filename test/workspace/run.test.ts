import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listBackups } from '../../src/workspace/backups.ts';
import { backupDir } from '../../src/workspace/manifest.ts';
import { BRANCH, commit, project, RUN, treeOf, write } from './project.ts';

const leftovers = (workspace, since) => workspace.commitLeftovers('7', { since, message: '#7 rest' });

describe.for(['worktree', 'checkout'])('in %s mode', (mode) => {
  test('a run starts from the fetched base and is pushed, with no hook run and no upstream set', async () => {
    const { workspace, begin, deliver, colleague, sh, workdir, origin } = project(mode);
    colleague('main', commit('newer'));
    for (const hook of ['pre-commit', 'commit-msg', 'post-checkout', 'pre-push', 'reference-transaction']) {
      write(workdir, `.git/hooks/${hook}`, '#!/bin/sh\nexit 1', 0o755);
    }
    const before = treeOf(workdir);
    expect(await workspace.obstacle('7')).toBeUndefined();
    const opened = await begin();
    expect(await begin()).toEqual(opened);
    sh(opened.dir, 'echo edited >>a.txt; echo fresh >b.txt');
    expect(await leftovers(workspace, opened.commit)).toEqual([]);
    expect(await workspace.sweep('7', RUN)).toBeUndefined();
    expect(await deliver()).toEqual({ pushed: true });

    expect(sh(origin, `git log --format='%s %an' ${BRANCH}`)).toBe('#7 rest ccloop\nnewer dev\nfirst dev');
    expect(await workspace.commits('main', BRANCH)).toEqual(['#7 rest']);
    expect(await workspace.diff('main', BRANCH)).toMatch(/\+edited[\s\S]*\+fresh\n$/);
    expect(treeOf(workdir)).toEqual(before);
    expect(sh(workdir, `git branch --format='%(HEAD)%(refname:short)%(upstream)'`)).toBe(` ${BRANCH}\n*main`);
    expect(await workspace.freeBranch('7')).toBe(`${BRANCH}-2`);
  });

  test('before a claim, untracked files are backed up and tracked changes are left alone', async () => {
    const { workspace, sh } = project(mode);
    const { dir } = await workspace.prepare('7', 'main');
    await workspace.close('7');
    sh(dir, 'mkdir ignored; touch ignored/x .claude-account .ccloop-policy.env stray; echo edited >>a.txt');
    expect(await workspace.obstacle('7')).toContain('tracked changes (a.txt)');
    await expect(workspace.prepare('7', 'main')).rejects.toThrow('tracked changes');
    await workspace.close('7');
    expect(sh(dir, 'tail -1 a.txt; git checkout a.txt')).toBe('edited');
    expect((await workspace.prepare('7', 'main')).backup.files).toEqual(['stray']);
    expect(Object.keys(treeOf(dir)).sort().join(' ')).toBe(
      '.ccloop-policy.env .claude-account .gitignore a.txt ignored/x',
    );
  });

  test('a killed run is backed up past its index.lock, and a resume after a restart gets it back', async () => {
    const { begin, another, sh } = project(mode);
    const { dir } = await begin();
    sh(
      dir,
      `${commit('done')}; echo edited >>a.txt; echo fresh >b.txt; touch "$(git rev-parse --git-path index.lock)"`,
    );
    const work = treeOf(dir);
    expect((await another().sweep('7', RUN)).files).toEqual(['a.txt', 'b.txt']);
    await another().close('7');
    await begin({ restore: RUN.id });
    expect((await another().open('7', { base: 'main', branch: BRANCH, restore: RUN.id })).unrestored).toBeUndefined();
    expect(treeOf(dir)).toEqual(work);
  });

  test.for([BRANCH, undefined])('going back on branch %s saves commits and edits as one backup', async (branch) => {
    const { workspace, begin, sh, stateDir } = project(mode);
    const { dir, commit: start } = await begin({ branch });
    const before = treeOf(dir);
    sh(dir, `${commit('done')}; echo edited >>a.txt; echo fresh >b.txt`);
    const backup = await workspace.resetTo('7', { branch, commit: start }, RUN);
    expect(backup.files).toEqual(['a.txt', 'b.txt', 'done']);
    expect(await workspace.resetTo('7', { branch, commit: start }, RUN)).toEqual(backup);
    expect([await workspace.head('7'), treeOf(dir)]).toEqual([start, before]);
    const bundle = join(backupDir(stateDir, RUN.id), 'commits.bundle');
    expect(sh(dir, `git fetch -q '${bundle}' HEAD; git log -1 --format=%s FETCH_HEAD`)).toBe('done');
  });
});

test('secrets, huge files and links that point outside stay out of the commit', async () => {
  const { workspace, begin, sh } = project();
  const { dir, commit: since } = await begin();
  write(dir, 'huge.bin', Buffer.alloc(11 * 1024 * 1024));
  write(dir, 'a.txt', `token = ghp_${'a1'.repeat(18)}`);
  sh(
    dir,
    'touch .env .env.example code.ts; ln -s /opt node_modules; ln -s ../x up; ln -s a.txt inside; git add .env a.txt',
  );
  const skipped = await leftovers(workspace, since);
  expect(skipped.sort()).toEqual(['.env', 'a.txt', 'huge.bin', 'node_modules', 'up']);
  expect(sh(dir, 'git show --format= --name-only')).toBe('.env.example\ncode.ts\ninside');
});

test('untracked files beside a finished commit are not committed', async () => {
  const { workspace, begin, sh } = project();
  const { dir, commit: since } = await begin();
  sh(dir, `${commit('done')}; touch scratch`);
  expect(await leftovers(workspace, since)).toEqual([]);
  expect((await workspace.sweep('7', RUN)).files).toEqual(['scratch']);
});

test.for([
  ['another branch', `git switch -qc other; ${commit('b')}`, ['b']],
  ['a detached HEAD', `git switch -q --detach; ${commit('b')}; echo edited >>a.txt`, ['#7 rest', 'b']],
  ['two branches', `${commit('b')}; git switch -qc other origin/main; ${commit('c')}`, ['Merge', 'b', 'c']],
  ["the user's branch", `${commit('b')}; git switch -q main; echo edited >>a.txt`, ['#7 rest', 'b']],
])('work that the agent left on %s ends on the task branch', async ([, script, subjects]) => {
  const { workspace, begin, sh } = project('checkout');
  const { dir, commit: since } = await begin();
  sh(dir, script);
  await leftovers(workspace, since);
  expect((await workspace.commits('main', BRANCH)).map((subject) => subject.split(' commit')[0]).sort()).toEqual(
    subjects,
  );
  expect(sh(dir, 'git branch --show-current; git rev-parse main')).toBe(`${BRANCH}\n${since}`);
});

test.for(['merge', 'rebase', 'cherry-pick'])('a %s that stopped at a conflict is never committed', async (command) => {
  const { workspace, begin, sh } = project();
  const { dir, commit: since } = await begin();
  sh(dir, `git switch -qc other; ${commit('a.txt', 'theirs')}; git switch -q -; ${commit('a.txt', 'ours')}`);
  const tip = await workspace.head('7');
  sh(dir, `git ${command} other || true`);
  expect(await leftovers(workspace, since)).toEqual(['a.txt']);
  expect((await workspace.sweep('7', RUN)).files).toEqual(['a.txt']);
  expect([await workspace.head('7'), await workspace.obstacle('7')]).toEqual([tip, undefined]);
});

describe('a worktree', () => {
  test("leaves the user's edits alone, is set up once, and is detached between runs", async () => {
    const { workspace, begin, another, sh, workdir } = project();
    sh(workdir, 'echo mine >>a.txt; touch notes');
    expect((await workspace.prepare('7', 'main')).needsSetup).toBe(true);
    workspace.markSetUp('7');
    const { dir, gitDirs } = await begin();
    expect(gitDirs).toEqual([join(workdir, '.git'), join(workdir, '.git/worktrees/7')]);
    await workspace.close('7');
    expect(sh(workdir, `git switch -q ${BRANCH}; git status --porcelain`)).toBe(' M a.txt\n?? notes');
    expect((await another().prepare('7', 'main')).needsSetup).toBe(false);
    sh(workdir, `rm -r '${dir}'`);
    expect((await another().prepare('7', 'main')).needsSetup).toBe(true);
  });

  test('is removed only after its edits and loose commits are saved', async () => {
    const { workspace, begin, sh, workdir } = project();
    const { dir } = await begin({ branch: undefined });
    sh(dir, `${commit('loose')}; echo edited >>a.txt`);
    expect(workspace.tasks()).toEqual(['7']);
    expect((await workspace.remove('7')).files).toEqual(['a.txt']);
    expect([workspace.tasks(), await workspace.remove('7')]).toEqual([[], undefined]);
    expect(sh(workdir, 'git worktree list | wc -l; git log -1 --format=%s --branches=ccloop/rescued')).toMatch(
      /1\nloose$/,
    );
  });

  test('for a reviewer comes and goes, whatever was done in it', async () => {
    const { workspace, sh, workdir } = project('checkout');
    const { dir } = await workspace.openThrowAway('7', 'main');
    sh(dir, 'rm a.txt');
    expect(treeOf((await workspace.openThrowAway('7', 'main')).dir)).toEqual(treeOf(workdir));
    await workspace.removeThrowAway('7');
    expect([existsSync(dir), workspace.tasks()]).toEqual([false, []]);
    expect(sh(workdir, 'git worktree list')).not.toContain('\n');
  });

  test('for each of many tasks and instances can be made, pushed and removed at once', async () => {
    const { another, root, sh, origin } = project();
    const whole = async (task) => {
      const workspace = another({ stateDir: join(root, `state-${task % 2}`) });
      await workspace.fetch();
      const branch = await workspace.freeBranch(task);
      const { dir, commit: since } = await workspace.open(task, { base: 'main', branch });
      write(dir, task, task);
      await workspace.commitLeftovers(task, { branch, since, message: task });
      await workspace.push(branch, await workspace.head(task), 'main');
      await workspace.close(task);
      await workspace.remove(task);
    };
    await Promise.all([...'123456'].map(whole));
    expect(sh(origin, "git for-each-ref --format='%(subject)' refs/heads/ai")).toBe('1\n2\n3\n4\n5\n6');
  });
});

describe('the workdir', () => {
  test('is lent to one task at a time, and stays lent if ccloop dies during the run', async () => {
    const { workspace, begin, another, root, sh, workdir } = project('checkout');
    const rival = another({ stateDir: join(root, 'rival') });
    await workspace.prepare('7', 'main');
    expect(await workspace.obstacle('8')).toContain('in use for task 7');
    await expect(rival.prepare('7', 'main')).rejects.toThrow('in use for task 7');
    const forgetProcess = `cd .git/ccloop; sed 's/"bootId": "/&earlier/' workdir.json >new; mv new workdir.json`;
    sh(workdir, forgetProcess);
    expect(await rival.obstacle('8')).toBeUndefined();
    await begin();
    sh(workdir, forgetProcess);
    expect(await rival.obstacle('8')).toContain('which is not running');
    await another().close('7');
    expect(await rival.obstacle('8')).toBeUndefined();
  });

  test("is the user's again after a run, even if the run is settled once more", async () => {
    const { workspace, begin, sh, workdir, stateDir } = project('checkout');
    const { commit: since } = await begin();
    const head = sh(workdir, `${commit('done')}; git rev-parse HEAD`);
    await workspace.close('7');
    sh(workdir, 'echo mine >>a.txt');
    await leftovers(workspace, since);
    await workspace.sweep('7', RUN);
    await workspace.resetTo('7', { branch: BRANCH, commit: since }, RUN);
    await workspace.close('7');
    expect([sh(workdir, 'git status -sb'), listBackups(stateDir)]).toEqual(['## main\n M a.txt', []]);
    expect(await workspace.head('7')).toBe(head);
  });

  test('keeps an edited policy, and a state dir that lies inside it', async () => {
    const { another, sh, workdir } = project('checkout');
    sh(
      workdir,
      `${commit('.ccloop-policy.env')}; git push -q origin main; echo A=1 >.ccloop-policy.env; mkdir s; touch s/.env`,
    );
    const before = treeOf(workdir);
    const workspace = another({ stateDir: join(workdir, 's') });
    expect(await workspace.obstacle('7')).toBeUndefined();
    await workspace.open('7', { base: 'main', branch: BRANCH });
    sh(workdir, 'echo edited >>a.txt');
    expect((await workspace.sweep('7', RUN)).files).toEqual(['a.txt']);
    await workspace.close('7');
    expect(treeOf(workdir)).toMatchObject(before);
  });
});

test('git is given only the parts of an identity that it lacks', async () => {
  const { workspace, sh, workdir } = project();
  sh(workdir, 'git config user.name dev');
  expect(await workspace.gitEnv()).toEqual({
    GIT_AUTHOR_EMAIL: 'ccloop@localhost',
    GIT_COMMITTER_EMAIL: 'ccloop@localhost',
  });
});
