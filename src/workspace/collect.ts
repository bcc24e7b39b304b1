// From what an agent left to one commit in the mirror that may be pushed.
import { mkdirSync } from 'node:fs';
import type { Backup } from './backups/manifest.ts';
import type { Checkout, Reason } from './checkout.ts';
import type { CommitRequest } from './commit-staged.ts';
import { uncoverHiddenWork } from './hidden-work.ts';
import { noteProjectHooks } from './hooks.ts';
import { Damage } from './keep.ts';
import { commitLeftovers } from './leftovers.ts';
import { workRef } from './mirror.ts';
import type { Position } from './notes.ts';
import { rebuild, secure } from './reclaim.ts';
import { signCommits } from './sign.ts';
import { stripFiles } from './strip.ts';
import { goBack, tidy } from './tidy.ts';

export interface CollectRequest {
  base: string;
  branch: string | undefined;
  /** The commit that the run began at. */
  since: string;
  /** For the backup of what is not committed. */
  reason: Reason;
  /** With this, what the agent left uncommitted is committed where it may be. */
  leftovers?: CommitRequest;
  /** Whether the run's commits go into the backup too. With no branch they always do. */
  discard?: boolean;
}

export interface Collected {
  commit: string;
  backup?: Backup;
  /** Files that ccloop would not commit. */
  skipped: string[];
  /** Files that it took out of the commits. */
  stripped?: { files: string[]; backup?: Backup };
  /** What was wrong with the repository, if it had to be made again. */
  damage?: string;
}

export async function collect(checkout: Checkout, request: CollectRequest): Promise<Collected> {
  const { mirror, notes } = checkout;
  // The run's own record says where it began, so nothing here rests on the note.
  const position = { branch: request.branch, start: request.since, base: await mirror.startOf(request.base) };
  notes.amend({ position });
  try {
    if (!checkout.exists()) {
      mkdirSync(checkout.dir, { recursive: true });
      notes.amend({ setUp: undefined, unfinished: undefined });
      throw new Damage('its folder was deleted');
    }
    await noteProjectHooks(checkout, position.base);
    await uncoverHiddenWork(checkout, await secure(checkout, position));
    return await collectFrom(checkout, position, request);
  } catch (error) {
    if (!(error instanceof Damage)) throw error;
    await rebuild(checkout, position, error.message);
    return collectFrom(checkout, position, request);
  }
}

async function collectFrom(checkout: Checkout, position: Position, request: CollectRequest): Promise<Collected> {
  const { git, mirror, notes } = checkout;
  const { branch, reason, leftovers, discard } = request;
  const { damage } = notes.read();
  if (!branch || discard) {
    const backup = await goBack(checkout, position, reason);
    return { commit: await checkout.keep(branch), backup, skipped: [], damage };
  }

  const { skipped, status } =
    leftovers && !damage ? await commitLeftovers(checkout, position, leftovers) : { skipped: [] };
  const backup = await tidy(checkout, position, reason, status);
  const head = await checkout.keep(branch);
  const { commit: clean, files } = await stripFiles(mirror, head, checkout.givenFiles());
  const commit = await signCommits(mirror, clean);
  if (commit === head) return { commit, backup, skipped, damage };

  // The files stay staged, so that the backup takes them even if git ignores them.
  await git.run(['reset', '--quiet', '--soft', commit, '--']);
  const saved = await checkout.backUpAndClean({
    id: `${reason.id}-withheld`,
    cause: 'taken out of the agent’s commits',
  });
  await mirror.set(workRef(branch), commit);
  return { commit, backup, skipped, damage, stripped: files.length > 0 ? { files, backup: saved } : undefined };
}
