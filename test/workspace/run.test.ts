import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listBackups } from '../../src/workspace/backups/backups.ts';
import { backupDir } from '../../src/workspace/backups/manifest.ts';
import { open } from '../../src/workspace/open.ts';
import { BRANCH, commit, project, RUN, treeOf, write } from './project.ts';

const ENDED_WELL = { message: '#7 rest' };

test('a run starts from the fetched base and is pushed, and the clone gains only what a fetch would bring', async () => {
  const { workspace, begin, collect, deliver, colleague, sh, workdir, origin } = project();
  colleague('main', `${commit('newer')}; git push -q origin HEAD:refs/heads/release`);
  sh(workdir, 'git tag v1');
  for (const hook of ['post-checkout', 'pre-push', 'reference-transaction']) {
    write(workdir, `.git/hooks/${hook}`, '#!/bin/sh\nexit 1', 0o755);
  }
  const ownFiles = () =>
    Object.entries({ ...treeOf(workdir), ...treeOf(join(workdir, '.git')) }).filter(
      ([path]) => !/^(objects|(logs\/)?refs\/remotes)\//.test(path),
    );
  const before = ownFiles();
  expect(await workspace.obstacle('7')).toBeUndefined();
  const opened = await begin();
  expect(await begin()).toEqual(opened);
  expect(sh(opened.dir, 'git rev-parse main origin/main origin/HEAD | uniq; git describe --tags')).toMatch(
    new RegExp(`^${opened.commit}\nv1-1-`),
  );
  sh(opened.dir, 'echo edited >>a.txt; echo fresh >b.txt');
  const collected = await collect(ENDED_WELL);
  expect(collected).toMatchObject({ skipped: [], backup: undefined });
  expect(await deliver()).toEqual({ pushed: true });

  expect(sh(origin, `git log --format='%s %an' ${BRANCH}`)).toBe('#7 rest ccloop\nnewer dev\nfirst dev');
  expect(await workspace.commits('main', collected.commit)).toEqual(['#7 rest']);
  expect(await workspace.newestDiff('main', BRANCH)).toMatch(/\+edited[\s\S]*\+fresh\n$/);
  expect(ownFiles()).toEqual(before);
  expect(await workspace.freeBranch('7')).toBe(`${BRANCH}-2`);
});

test('a task gets the user’s identity and ignore rules, and neither their logins, their stash nor their branches', async () => {
  const { begin, collect, sh, workdir } = project({ remote: undefined });
  const hidden = sh(
    workdir,
    `git config --global user.name 'Dev "D" Eloper'; git config user.email work@example.com; echo '*.mine' >>.git/info/exclude
     git config http.extraHeader 'Authorization: made-up'; git switch -qc private; ${commit('diary')}; git switch -q main
     echo later >a.txt; git stash -q; git rev-parse stash private`,
  );
  const { dir } = await begin();
  sh(dir, 'touch b.txt notes.mine');
  await collect(ENDED_WELL);
  expect(sh(dir, "git show --format='%an <%ae>' --name-only")).toBe('Dev "D" Eloper <work@example.com>\n\nb.txt');
  expect(sh(dir, 'cat .git/config')).not.toContain('made-up');
  for (const id of hidden.split('\n')) expect(() => sh(dir, `git cat-file -e ${id}`)).toThrow();
});

test('before a claim, untracked files are backed up and tracked changes are left alone', async () => {
  const { workspace, sh } = project();
  const { dir } = await workspace.prepare('7', 'main');
  sh(dir, 'mkdir ignored; touch ignored/x .claude-account .ccloop-policy.env stray; echo edited >>a.txt');
  expect(await workspace.obstacle('7')).toContain('tracked changes (a.txt)');
  await expect(workspace.prepare('7', 'main')).rejects.toThrow('tracked changes');
  expect(sh(dir, 'tail -1 a.txt; git checkout a.txt')).toBe('edited');
  expect((await workspace.prepare('7', 'main')).backup.files).toEqual(['stray']);
  expect(Object.keys(treeOf(dir)).sort().join(' ')).toBe(
    '.ccloop-policy.env .claude-account .gitignore a.txt ignored/x',
  );
});

test('before a claim, a file is backed up although the folder’s own rules hide it', async () => {
  const { workspace, sh } = project();
  const { dir } = await workspace.prepare('7', 'main');
  sh(dir, 'touch stray; echo stray >.git/rules; git config core.excludesFile .git/rules');
  expect(sh(dir, 'git status --porcelain')).toBe('');
  expect((await workspace.prepare('7', 'main')).backup.files).toEqual(['stray']);
});

test('a killed run is backed up past its index.lock, and a resume after a restart gets it back', async () => {
  const { begin, collect, another, sh } = project();
  const { dir } = await begin();
  sh(dir, `${commit('done')}; echo edited >>a.txt; echo fresh >b.txt; touch .git/index.lock`);
  const work = treeOf(dir);
  expect((await collect({}, another())).backup.files).toEqual(['a.txt', 'b.txt']);
  await begin({ restore: RUN.id });
  expect((await another().open('7', { base: 'main', branch: BRANCH, restore: RUN.id })).unrestored).toBeUndefined();
  expect(treeOf(dir)).toEqual(work);
});

test('a merge of the base is done again after a crash in it, and another in its clean-up', async () => {
  const { workspace, begin, deliver, colleague, sh } = project();
  const { dir } = await begin();
  sh(dir, commit('b'));
  await deliver();
  colleague('main', commit('more'));
  await workspace.fetch();
  await workspace.open('7', { base: 'main', branch: BRANCH });
  sh(dir, 'git merge -q --no-commit origin/main');

  const request = { base: 'main', branch: BRANCH, takeIn: { message: 'Merge main' } };
  const checkout = await workspace.checkout('7');
  const run = checkout.git.run.bind(checkout.git);
  checkout.git.run = async (args, call) => {
    const output = await run(args, call);
    if (args[0] === 'reset') throw new Error('crashed');
    return output;
  };
  await expect(open(checkout, request)).rejects.toThrow('crashed');
  expect(sh(dir, 'git status --porcelain')).toBe('?? more');

  expect((await workspace.open('7', request)).conflicts).toEqual([]);
  expect(sh(dir, 'git status --porcelain; git log -1 --format=%s; git ls-files more')).toBe('Merge main\nmore');
});

test.for([BRANCH, undefined])('going back on branch %s saves commits and edits as one backup', async (branch) => {
  const { begin, collect, sh, stateDir } = project();
  const { dir, commit: start } = await begin({ branch });
  const before = treeOf(dir);
  sh(dir, `${commit('done')}; echo edited >>a.txt; echo fresh >b.txt`);
  const collected = await collect({ discard: true });
  expect(collected.backup.files).toEqual(['a.txt', 'b.txt', 'done']);
  expect(await collect({ discard: true })).toEqual(collected);
  expect([collected.commit, treeOf(dir)]).toEqual([start, before]);
  const bundle = join(backupDir(stateDir, RUN.id), 'commits.bundle');
  expect(sh(dir, `git fetch -q '${bundle}' HEAD; git log -1 --format=%s FETCH_HEAD`)).toBe('done');
});

test('secrets, huge files and links that point outside stay out of the commit', async () => {
  const { begin, collect, sh } = project();
  const { dir } = await begin();
  write(dir, 'huge.bin', Buffer.alloc(11 * 1024 * 1024));
  write(dir, 'a.txt', `token = ghp_${'a1'.repeat(18)}`);
  write(dir, '.env', 'DB_PASSWORD=hunter2');
  sh(dir, 'touch .env.example code.ts; ln -s /opt node_modules; ln -s ../x up; ln -s a.txt inside; git add .env a.txt');
  const { skipped } = await collect(ENDED_WELL);
  expect(skipped.sort()).toEqual(['.env', 'a.txt', 'huge.bin', 'node_modules', 'up']);
  expect(sh(dir, 'git show --format= --name-only')).toBe('.env.example\ncode.ts\ninside');
});

test('untracked files beside a finished commit are not committed', async () => {
  const { begin, collect, sh } = project();
  const { dir } = await begin();
  sh(dir, `${commit('done')}; touch scratch`);
  expect(await collect(ENDED_WELL)).toMatchObject({ skipped: [], backup: { files: ['scratch'] } });
});

test.for([
  ['another branch', `git switch -qc other; ${commit('b')}`, ['b']],
  ['a detached HEAD', `git switch -q --detach; ${commit('b')}; echo edited >>a.txt`, ['b']],
  ['two branches', `${commit('b')}; git switch -qc other origin/main; ${commit('c')}`, ['Merge', 'b', 'c']],
  ['the base branch', `${commit('b')}; git switch -q main; echo edited >>a.txt`, ['b']],
  ['a renamed branch', `${commit('b')}; git branch -m other`, ['b']],
])('work that the agent left on %s ends on the task branch', async ([, script, subjects]) => {
  const { workspace, begin, collect, sh } = project();
  const { dir, commit: since } = await begin();
  sh(dir, script);
  const commits = await workspace.commits('main', (await collect(ENDED_WELL)).commit);
  expect(commits.map((subject) => subject.split(' commit')[0]).sort()).toEqual(subjects);
  expect(sh(dir, 'git branch --show-current; git rev-parse main')).toBe(`${BRANCH}\n${since}`);
});

test.for(['merge', 'rebase', 'cherry-pick'])('a %s that stopped at a conflict is never committed', async (command) => {
  const { workspace, begin, collect, sh } = project();
  const { dir } = await begin();
  sh(dir, `git switch -qc other; ${commit('a.txt', 'theirs')}; git switch -q -; ${commit('a.txt', 'ours')}`);
  const tip = sh(dir, `git rev-parse HEAD; git ${command} other >/dev/null || true`);
  expect(await collect(ENDED_WELL)).toMatchObject({ commit: tip, skipped: ['a.txt'], backup: { files: ['a.txt'] } });
  expect(await workspace.obstacle('7')).toBeUndefined();
});

describe('a task’s folder', () => {
  test('is set up once, and again when it was deleted, or the command, the base or a copied file changed', async () => {
    const { another, colleague, workdir } = project({ policy: { SETUP_COMMAND: 'one', COPY_FILES: ['ignored/*'] } });
    const isSetUp = async (more = {}) => {
      const workspace = another(more);
      await workspace.fetch();
      await workspace.prepare('7', 'main');
      const must = await workspace.beginSetUp('7', 'main', { fromBase: true });
      if (must) await workspace.endSetUp('7', true);
      return must;
    };
    const dir = another().folderOf('7');
    const changes = [
      () => rmSync(dir, { recursive: true }),
      () => colleague('main', commit('lock')),
      () => write(workdir, 'ignored/key', 'new'),
    ];
    expect(await isSetUp()).toBe(true);
    for (const change of changes) {
      expect(await isSetUp()).toBe(false);
      change();
      expect(await isSetUp()).toBe(true);
    }
    expect(await isSetUp({ policy: { SETUP_COMMAND: 'two' } })).toBe(true);
    expect(Object.keys(treeOf(dir)).sort()).toEqual(['.gitignore', 'a.txt', 'ignored/key', 'lock']);
  });

  test('loses what the last setup made before the next, and what changed in that is backed up', async () => {
    const { workspace, another, sh, stateDir } = project({ policy: { SETUP_COMMAND: 'one' } });
    const { dir } = await workspace.prepare('7', 'main');
    await workspace.beginSetUp('7', 'main');
    sh(dir, 'mkdir ignored; touch ignored/tool; ln -s /usr link');
    await workspace.endSetUp('7', true);
    sh(dir, 'sleep 0.02; touch ignored/results .claude-account');
    await another({ policy: { SETUP_COMMAND: 'two' } }).beginSetUp('7', 'main');
    expect(Object.keys(treeOf(dir)).sort()).toEqual(['.claude-account', '.gitignore', 'a.txt']);
    expect(listBackups(stateDir).map(({ files }) => files)).toEqual([['ignored/results']]);
  });

  test('gives way to a base that now tracks a file which was ignored there', async () => {
    const { begin, colleague, sh, stateDir } = project();
    const { dir } = await begin({ branch: undefined });
    write(dir, 'ignored/é x', 'mine');
    colleague('main', "mkdir ignored; echo theirs >'ignored/é x'; git add -f ignored; git commit -qm track");
    await begin({ branch: undefined });
    expect(sh(dir, 'cat ignored/*')).toBe('theirs');
    expect(listBackups(stateDir).map(({ files }) => files)).toEqual([['ignored/é x']]);
  });

  test('is removed only after its edits, loose commits and stash are saved', async () => {
    const { workspace, begin, sh, mirror } = project();
    const { dir } = await begin({ branch: undefined });
    sh(dir, `for n in 1 2; do echo $n >a.txt; git stash -qm stash$n; done; ${commit('loose')}; echo edited >>a.txt`);
    expect(workspace.tasks()).toEqual(['7']);
    expect((await workspace.remove('7')).backup.files).toEqual(['a.txt']);
    expect([workspace.tasks(), await workspace.remove('7')]).toEqual([[], { unsaved: [] }]);
    const rescued = sh(mirror, "git for-each-ref --format='%(subject)' refs/ccloop").split('\n');
    expect(rescued.map((subject) => subject.split(' ').at(-1)).sort()).toEqual(['loose', 'stash1', 'stash2']);
  });

  test('has its ignored files saved, but not setup’s, not packages, and not past 100 MB', async () => {
    const { workspace, begin, sh } = project({ policy: { SETUP_COMMAND: 'set up' } });
    const { dir } = await workspace.prepare('7', 'main');
    await workspace.beginSetUp('7', 'main');
    sh(dir, 'mkdir ignored; touch ignored/by-setup');
    await workspace.endSetUp('7', true);
    await begin();
    write(dir, 'ignored/node_modules/left-pad/index.js', '');
    write(dir, 'ignored/results.csv', 'a,b\n');
    sh(dir, 'dd if=/dev/zero of=ignored/dump bs=1 count=0 seek=105000000');
    expect(await workspace.remove('7')).toMatchObject({
      backup: { files: ['ignored/results.csv'] },
      unsaved: ['ignored/dump'],
    });
  });

  test('for a reviewer comes and goes, whatever was done in it', async () => {
    const { workspace, sh, workdir } = project();
    const dir = await workspace.throwAways.open('7', 'main');
    sh(dir, 'rm a.txt; mkdir -p kept/shut; chmod 500 kept');
    expect(treeOf(await workspace.throwAways.open('7', 'main'))).toEqual(treeOf(workdir));
    await workspace.throwAways.remove('7');
    expect([existsSync(dir), workspace.tasks()]).toEqual([false, []]);
  });

  test('for each of many tasks and instances can be made, pushed and removed at once', async () => {
    const { another, root, sh, origin } = project();
    const whole = async (task) => {
      const workspace = another({ stateDir: join(root, `state-${task % 2}`) });
      await workspace.fetch();
      const branch = await workspace.freeBranch(task);
      const { dir, commit: since } = await workspace.open(task, { base: 'main', branch });
      write(dir, task, task);
      const { commit } = await workspace.collect(task, {
        base: 'main',
        branch,
        since,
        reason: RUN,
        leftovers: { title: task },
      });
      await workspace.push(branch, commit, 'main');
      await workspace.remove(task);
    };
    await Promise.all([...'1234'].map(whole));
    expect(sh(origin, "git for-each-ref --format='%(subject)' refs/heads/ai")).toBe('1\n2\n3\n4');
  });
});

test.for([
  ['--assume-unchanged', 'git update-index --assume-unchanged a.txt; echo edited >>a.txt'],
  ['--skip-worktree', 'git update-index --skip-worktree a.txt; echo edited >>a.txt'],
  ['a sparse checkout', 'git sparse-checkout set --no-cone a.txt; echo edited >>a.txt'],
  ['read-only folders', 'echo edited >>a.txt; mkdir -p go/node_modules; touch go/node_modules/f; chmod -R a-w go .git'],
])('an edit is committed, and no file goes missing, in spite of %s', async ([, script]) => {
  const { workspace, begin, collect, sh } = project();
  const { dir } = await begin();
  sh(dir, script);
  expect(await workspace.diff('main', (await collect(ENDED_WELL)).commit)).toMatch(
    /^diff [^\n]*a.txt\n[\s\S]*\+edited\n$/,
  );
  expect(Object.keys(treeOf(dir)).sort()).toEqual(['.gitignore', 'a.txt']);
});

test.for([
  ['another branch', `git switch -qc side; ${commit('b')}; git switch -q -`],
  ['another worktree', `git worktree add -q --detach ignored/tree; cd ignored/tree; ${commit('b')}`],
])('commits that were left on %s are kept and named', async ([, script]) => {
  const { workspace, begin, collect, sh, mirror } = project();
  sh((await begin()).dir, script);
  const { warnings } = await workspace.inspect('7', 'main', (await collect(ENDED_WELL)).commit);
  expect(sh(mirror, `git log -1 --format=%s ${/refs[^`]+/.exec(warnings[0])}`)).toBe('b');
});

test('a submodule that only the agent has is named, and its hooks do not wait for a person’s git', async () => {
  const { workspace, begin, collect, sh, root } = project();
  const { dir } = await begin();
  sh(root, `git init -q own; cd own; ${commit('b')}`);
  sh(dir, `git -c protocol.file.allow=always submodule -q add "${root}/own" lib; git commit -qm lib`);
  const { warnings } = await workspace.inspect('7', 'main', (await collect(ENDED_WELL)).commit);
  expect(warnings).toEqual([expect.stringMatching(/submodule `lib` .* `refs\/ccloop\/rescued\/7-/)]);
  expect(existsSync(join(dir, '.git/modules'))).toBe(false);
});
