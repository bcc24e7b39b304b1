// Work that `git status` and the task's branches do not show.

import type { Checkout } from './checkout.ts';
import { statIn } from './contents.ts';
import { joinZ, splitZ } from './git.ts';

export async function uncoverHiddenWork(checkout: Checkout): Promise<void> {
  await uncoverEdits(checkout);
  if (!statIn(checkout.dir, '.git/worktrees')) return;
  const worktrees = (await checkout.git.attempt(['worktree', 'list', '--porcelain'])).stdout.split('\n\n').slice(1);
  for (const worktree of worktrees) {
    const head = /^HEAD (\w+)\ndetached$/m.exec(worktree)?.[1];
    if (head) await checkout.rescue(head);
  }
}

/** Takes back `--assume-unchanged`, and `--skip-worktree` where the user's own sparse checkout has not set it. */
async function uncoverEdits({ git, dir, mirror }: Checkout): Promise<void> {
  const isSparse = 'sparse-checkout' in mirror.template.info;
  const hidden = splitZ(await git.run(['ls-files', '-v', '-z']))
    .filter((entry) => /^[a-zS]/.test(entry))
    .map((entry) => ({ path: entry.slice(2), isLeftOut: /^s/i.test(entry) && !statIn(dir, entry.slice(2)) }))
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
