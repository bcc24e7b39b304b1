// ccloop's own commit of what an agent left. It obeys the rules that the agent's commits must.
import { shellWord } from '../text/shell-word.ts';
import type { Checkout } from './checkout.ts';
import { resetGitDir } from './git-dir.ts';
import { COMMIT_HOOKS, turnOnHooks } from './hooks.ts';
import { copyOut } from './keep.ts';
import type { Position } from './notes.ts';
import { secure } from './reclaim.ts';
import { unfinishedCommand } from './status.ts';
import { isTrue } from './template.ts';

/** What would keep a forge from running its checks. */
const SKIPS_CHECKS = /\[(?:(?:skip|no)[ -](?:ci|actions)|(?:ci|actions)[ -]skip)\]|\*{3}NO_CI\*{3}/gi;
const ASKS_FOR_SIGN_OFF = /sign(?:ed)?[- ]?off|\bDCO\b|commit -s\b/i;

export interface CommitRequest {
  title: string;
  /** What the project says about commit messages. */
  guidance?: string;
  /** Whether new files are work even beside commits, and no scratch files. */
  keepsNewFiles?: boolean;
  /** Runs a shell command in the task's folder as the project's code is run. It is called only if there are hooks. */
  runWithHooks(command: string): Promise<void>;
}

/** If a hook refuses, the changes stay uncommitted. */
export async function commitStaged(checkout: Checkout, position: Position, request: CommitRequest): Promise<void> {
  const { git, mirror, dir } = checkout;
  // An amend would fail on a broken commit, where this says that the repository is damaged.
  await copyOut(mirror, git);
  const args = ['commit', '--quiet', ...(await messageOptions(checkout, position, request))];
  if (turnOnHooks(checkout, COMMIT_HOOKS).length === 0) {
    resetGitDir(dir, mirror);
    await git.run(args);
  } else {
    const commit = ['git', ...args].map(shellWord).join(' ');
    // A formatter refuses the commit whose files it has just changed.
    await request.runWithHooks(`${commit} || { ! git diff --quiet && git update-index --again && ${commit}; }`);
    await secure(checkout, position);
  }
}

/** The agent's message has passed the project's rules, whatever they are, so its last commit takes the changes. */
async function messageOptions(checkout: Checkout, position: Position, request: CommitRequest): Promise<string[]> {
  if (await endsWithOwnCommit(checkout, position)) return ['--amend', '--no-edit', '--allow-empty'];
  const title =
    request.title
      .replace(SKIPS_CHECKS, '')
      .replace(/[\s\0]+/g, ' ')
      .trim() || 'Commit the changes';
  const signOff = (await needsSignOff(checkout, position, request)) ? ['--signoff'] : [];
  return ['--cleanup=whitespace', `--message=${title}`, ...signOff];
}

async function endsWithOwnCommit({ git, dir }: Checkout, { start, base }: Position): Promise<boolean> {
  if (unfinishedCommand(dir)) return false;
  const newest = await git.line(['rev-list', '--parents', '-1', 'HEAD', '--not', start, base, '--remotes', '--']);
  return newest.split(' ').length === 2;
}

async function needsSignOff(
  { mirror }: Checkout,
  { base }: Position,
  { guidance = '' }: CommitRequest,
): Promise<boolean> {
  if (ASKS_FOR_SIGN_OFF.test(guidance) || isTrue(mirror.template.clone['format.signoff'])) return true;
  const format = '--format=%(trailers:key=Signed-off-by,separator=%x2C)';
  const lines = (await mirror.git.run(['log', '-5', '--no-merges', '--no-show-signature', format, base, '--'])).split(
    '\n',
  );
  return lines.filter(Boolean).length * 2 >= lines.length;
}
