import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { BRANCH, commit, project, write } from './project.ts';

test('a repository that needs Git LFS is held back where git lacks it', async () => {
  const { another, sh, workdir, root, env } = project();
  sh(workdir, `${commit('.gitattributes', '*.psd filter=lfs')}; mkdir ../bin; ln -s "$(command -v git)" ../bin/git`);
  const workspace = another({ env: { ...env, PATH: join(root, 'bin') } });
  expect(await workspace.obstacle('7')).toContain('git-lfs is not on');
  write(root, 'bin/git-lfs', '#!/bin/sh\n', 0o755);
  expect(await workspace.obstacle('7')).toBeUndefined();
});

test('a large file is uploaded with its commit, and GIT_LFS_SKIP_SMUDGE downloads none', async (context) => {
  needs(context, 'git-lfs');
  const { workspace, another, begin, deliver, sh, workdir, origin, env } = project();
  sh(workdir, `git lfs install; git remote set-url origin "file://${origin}"`);
  const { dir } = await begin();
  sh(dir, "git lfs track '*.psd'; head -c 11000000 /dev/zero >big.psd; git add .; git commit -qm big");

  expect(await workspace.withhold('7', { since: sh(dir, 'git rev-parse HEAD~'), base: 'main' })).toEqual([]);
  expect(await deliver()).toEqual({ pushed: true });
  expect(sh(origin, 'find lfs/objects -type f -size +10000k')).not.toBe('');

  const frugal = another({ env: { ...env, GIT_LFS_SKIP_SMUDGE: '1' } });
  const checkout = await frugal.openThrowAway('look', BRANCH);
  expect(readFileSync(join(checkout.dir, 'big.psd'), 'utf8')).toContain('size 11000000');
});
