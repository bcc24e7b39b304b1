// Clones as people really keep them.
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { restoreBackupTo } from '../../src/workspace/backups/backups.ts';
import { resolveUrl } from '../../src/workspace/submodules.ts';
import { needs } from '../support/needs.ts';
import { BRANCH, commit, project, RUN, treeOf, write } from './project.ts';

const ENDED_WELL = { message: 'rest' };

test.for([
  ['shallow', '--depth 1'],
  ['blobless', '--filter=blob:none'],
  ['treeless', '--filter=tree:0'],
  ['sparse', '--sparse'],
  ['sparse and blobless', '--sparse --filter=blob:none'],
])('a %s clone takes a task through a run, a sync and a follow-up', async ([, options]) => {
  const { workspace, begin, collect, deliver, colleague, sh, root, origin, workdir } = project();
  colleague('main', `mkdir in out; ${commit('in/a', 'old')}; ${commit('out/a')}; ${commit('in/a', 'new')}`);
  sh(origin, 'git config uploadpack.allowFilter true');
  sh(root, `rm -rf 'my clone'; git clone -q ${options} 'file://${origin}' 'my clone'`);
  const isSparse = options.includes('--sparse');
  if (isSparse) sh(workdir, 'git sparse-checkout set in');
  colleague('main', commit('in/b'));

  const { dir } = await begin();
  expect(Object.keys(treeOf(dir)).join(' ')).toBe(`.gitignore a.txt in/a in/b${isSparse ? '' : ' out/a'}`);
  sh(dir, `${commit('in/c')}; echo edited >>in/a`);
  await collect(ENDED_WELL);
  expect(await deliver()).toEqual({ pushed: true });

  colleague('main', `${commit('in/b', 'newer')}; ${commit('out/b')}`);
  const synced = await workspace.sync('8', { branch: BRANCH, base: 'main', strategy: 'rebase' });
  expect(await workspace.pushSynced(BRANCH, { ...synced, strategy: 'rebase' })).toEqual({ pushed: true });
  await begin();
  expect(sh(dir, 'cat in/a in/b; git status --porcelain')).toBe('new\nedited\nnewer');
  expect(sh(origin, `git diff --name-only main ${BRANCH}`)).toBe('in/a\nin/c');
  if (options.includes('filter')) {
    const missing = sh(workdir, 'git rev-list --objects --missing=print origin/main');
    const unneeded = isSparse ? 'main:out/b' : 'main~5:in/a';
    if (!options.includes('tree')) expect(missing).toContain(`?${sh(origin, `git rev-parse ${unneeded}`)}`);
  }
});

test('a clone with reftable refs works', async (context) => {
  const git = process.env.NEWER_GIT;
  const { another, begin, deliver, sh, root, origin, env } = project();
  if (git) env.PATH = `${git}:${env.PATH}`;
  const version = Number(/\d+\.(\d+)/.exec(sh(root, 'git --version'))[1]);
  if (version < 45 && !process.env.CI) context.skip('needs git 2.45 or later');
  sh(
    root,
    "rm -rf 'my clone'; git config --global init.defaultRefFormat reftable; git clone -q --ref-format=reftable origin.git 'my clone'",
  );
  const workspace = another();
  sh((await begin({}, workspace)).dir, commit('b'));
  expect(await deliver(workspace)).toEqual({ pushed: true });
  expect(sh(origin, `git log -1 --format=%s ${BRANCH}`)).toBe('b');
});

test('git-crypt holds the work and names the way out, which works', async (context) => {
  needs(context, 'git-crypt');
  const { workspace, another, begin, collect, deliver, sh, workdir, origin } = project();
  sh(
    workdir,
    `git-crypt init; ${commit('.gitattributes', '*.secret filter=git-crypt')}; ${commit('a.secret', 'one')}; git push -q origin main`,
  );
  const keys = join(workdir, '.git/git-crypt');
  expect(await workspace.problem()).toContain(`set SANDBOX_READ=${keys} in .env`);

  const opened = another({ read: [keys] });
  expect(await opened.problem()).toBeUndefined();
  sh((await begin({}, opened)).dir, 'echo two >>a.secret');
  await collect(ENDED_WELL, opened);
  await deliver(opened);
  expect(sh(origin, `git show ${BRANCH}:a.secret`)).toContain('GITCRYPT');
  expect(sh(workdir, `git switch -q ${BRANCH}; cat a.secret`)).toBe('one\ntwo');
});

describe('Git LFS', () => {
  test('holds the work where git lacks it', async () => {
    const { another, sh, workdir, root, env } = project();
    sh(workdir, `${commit('.gitattributes', '*.psd filter=lfs')}; mkdir ../bin; ln -s "$(command -v git)" ../bin/git`);
    const workspace = another({ env: { ...env, PATH: join(root, 'bin') } });
    expect(await workspace.problem()).toContain('git-lfs is not on');
    write(root, 'bin/git-lfs', '#!/bin/sh\n', 0o755);
    expect(await workspace.problem()).toBeUndefined();
  });

  test('files come in and go out with their commits, are scanned, and GIT_LFS_SKIP_SMUDGE downloads none', async (context) => {
    needs(context, 'git-lfs');
    const { another, begin, collect, deliver, colleague, sh, workdir, origin, env } = project();
    sh(workdir, `git lfs install; git remote set-url origin "file://${origin}"`);
    colleague(
      'main',
      `git remote set-url origin "file://${origin}"; git lfs track '*.psd'; git add .; ${commit('old.psd', 'theirs')}`,
    );
    const { dir } = await begin();
    expect(sh(dir, 'cat old.psd')).toBe('theirs');
    sh(dir, `head -c 11000000 /dev/zero >big.psd; git add .; ${commit('key.psd', `ghp_${'a1'.repeat(18)}`)}`);

    expect((await collect()).stripped.files).toEqual(['key.psd']);
    rmSync(dir, { recursive: true });
    await begin();
    expect(await deliver()).toEqual({ pushed: true });
    expect(sh(origin, 'find lfs/objects -type f').split('\n')).toHaveLength(2);
    expect(sh(origin, 'find lfs/objects -type f -size +10000k')).not.toBe('');

    const frugal = another({ env: { ...env, GIT_LFS_SKIP_SMUDGE: '1' } });
    const checkout = await frugal.throwAways.open('look', 'main', sh(origin, `git rev-parse ${BRANCH}`));
    expect(readFileSync(join(checkout, 'big.psd'), 'utf8')).toContain('size 11000000');
  });

  test('files reach the clone on a board', async (context) => {
    needs(context, 'git-lfs');
    const { begin, deliver, sh, workdir } = project({ remote: undefined });
    sh(
      workdir,
      `git remote remove origin; git lfs install; git lfs track '*.psd'; git add .; ${commit('old.psd', 'old')}`,
    );
    sh((await begin()).dir, 'cat old.psd old.psd >new.psd; git add .; git commit -qm new');
    await deliver();
    expect(sh(workdir, `git switch -q ${BRANCH}; cat new.psd`)).toBe('old\nold');
  });
});

describe('submodules', () => {
  function withSubmodules() {
    const world = project();
    world.sh(
      world.root,
      `git config --global protocol.file.allow always; git init -q deep; (cd deep; ${commit('deep.txt')})
       git init -q lib; cd lib; git submodule -q add ../deep deep; ${commit('lib.txt')}`,
    );
    world.colleague('main', 'git submodule -q add ../lib lib; git commit -qm lib');
    return world;
  }

  test('are checked out, nested ones too, and follow the base', async () => {
    const { begin, colleague, sh, root } = withSubmodules();
    const { dir } = await begin();
    expect(sh(dir, 'git submodule -q update --init --recursive; cat lib/deep/deep.txt; git status --porcelain')).toBe(
      'deep.txt',
    );
    sh(join(root, 'lib'), commit('lib.txt', 'newer'));
    colleague('main', 'git submodule -q update --init --remote; git commit -qam bump');
    await begin({ recut: true });
    expect(sh(dir, 'cat lib/lib.txt; git status --porcelain')).toBe('newer');
  });

  test('have their edits and commits saved, also when the folder goes', async () => {
    const { workspace, begin, sh, stateDir, env, mirror } = withSubmodules();
    const { dir } = await begin();
    const before = treeOf(dir);
    sh(join(dir, 'lib'), `${commit('done.txt')}; echo edited >>lib.txt; echo fresh >new.txt`);
    const work = treeOf(dir);
    expect((await workspace.backUpAndClean('7', RUN)).files).toEqual(['lib/done.txt', 'lib/lib.txt', 'lib/new.txt']);
    expect([treeOf(dir), sh(dir, 'git status --porcelain')]).toEqual([before, '']);
    await restoreBackupTo(stateDir, RUN.id, dir, env);
    expect(treeOf(dir)).toEqual(work);

    sh(dir, 'cd lib; git add .; git commit -qm more; cd ..; git commit -qam bump');
    await workspace.remove('7');
    expect(existsSync(dir)).toBe(false);
    expect(sh(mirror, "git for-each-ref --format='%(subject)' refs/ccloop/rescued")).toContain('more');
  });

  test('are never fetched from an address that the agent wrote', async () => {
    const { workspace, begin, collect, sh, root } = withSubmodules();
    const id = sh(root, `git init -q private; cd private; ${commit('diary')}; git rev-parse HEAD`);
    const { dir } = await begin();
    sh(
      dir,
      `git config -f .gitmodules submodule.lib.url '${root}/private'; git add .gitmodules; git update-index --cacheinfo 160000,${id},lib; git commit -qm other`,
    );
    const head = sh(dir, 'git rev-parse HEAD');
    await collect();
    expect(existsSync(join(await workspace.throwAways.open('review', 'main', head), 'lib/diary'))).toBe(false);
  });

  test.for([
    ['https://example.com/acme/app.git', '../lib.git', 'https://example.com/acme/lib.git'],
    ['git@example.com:acme/app', '../../other/lib', 'git@example.com:other/lib'],
    ['/srv/app.git', './lib', '/srv/app.git/lib'],
    ['/srv/app.git', 'ssh://example.com/lib', 'ssh://example.com/lib'],
  ])('beside %s, %s is %s', ([parent, url, expected]) => {
    expect(resolveUrl(parent, url)).toBe(expected);
  });
});
