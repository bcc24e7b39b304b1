// Merges a task's base into its branch, in the task's folder.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from './checkout.ts';
import { mergeOnto } from './combine.ts';
import { provide } from './provide.ts';
import { unfinishedCommand } from './status.ts';

export interface TakeIn {
  /** The commit of its parents that the branch was last built on. */
  builtOn?: string;
  message: string;
}

/** Commits a clean merge. One that conflicts is left in progress, and its files are given. */
export async function takeIn(
  checkout: Checkout,
  head: string,
  tip: string,
  { builtOn, message }: TakeIn,
): Promise<string[]> {
  const { git, mirror, dir } = checkout;
  const { via } = await mergeOnto(mirror, head, tip, builtOn);
  await provide(mirror, via, head);
  const args = [
    'merge',
    '--quiet',
    '--no-ff',
    '--no-commit',
    '--no-autostash',
    '--no-verify-signatures',
    '-m',
    message,
    via,
  ];
  const finished = await checkout.changing(() => git.attempt(args));
  if (unfinishedCommand(dir) !== 'merge') throw git.failure(args, finished);
  // The commit that stood in for the base must not become a parent.
  writeFileSync(join(dir, '.git/MERGE_HEAD'), `${tip}\n`);
  const conflicts = (await checkout.status()).edits.filter(({ conflicted }) => conflicted).map(({ path }) => path);
  if (conflicts.length === 0) await git.run(['commit', '--quiet', '--no-edit', '--cleanup=strip']);
  return conflicts;
}
