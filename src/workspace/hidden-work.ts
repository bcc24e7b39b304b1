// Work that `git status` and the task's branches do not show.

import type { Checkout } from './checkout.ts';
import { statIn } from './contents.ts';
import { joinZ } from './git.ts';
import type { IndexEntry } from './index-entries.ts';

export async function uncoverHiddenWork(checkout: Checkout, index: IndexEntry[]): Promise<void> {
  await uncoverEdits(checkout, index);
  if (!statIn(checkout.dir, '.git/worktrees')) return;
  const worktrees = (await checkout.git.attempt(['worktree', 'list', '--porcelain'])).stdout.split('\n\n').slice(1);
  for (const worktree of worktrees) {
    const head = /^HEAD (\w+)\ndetached$/m.exec(worktree)?.[1];
    if (head) await checkout.rescue(head);
  }
}

/** Takes back `--assume-unchanged`, and `--skip-worktree` where the user's own sparse checkout has not set it. */
async function uncoverEdits({ git, dir, mirror }: Checkout, index: IndexEntry[]): Promise<void> {
  const isSparse = 'sparse-checkout' in mirror.template.info;
  const hidden = index
    .filter(({ tag }) => /[a-zS]/.test(tag))
    .map(({ tag, path }) => ({ path, isLeftOut: /s/i.test(tag) && !statIn(dir, path) }))
    .filter(({ isLeftOut }) => !(isLeftOut && isSparse));
  const each = async (args: string[], files: typeof hidden) =>
    files.length > 0 && git.run([...args, '-z', '--stdin'], { input: joinZ(files.map(({ path }) => path)) });
  await each(['update-index', '--no-assume-unchanged'], hidden);
  await each(['update-index', '--no-skip-worktree'], hidden);
  await each(
    ['checkout-index', '--index'],
    hidden.filter(({ isLeftOut }) => isLeftOut),
  );
}
