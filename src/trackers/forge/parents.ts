// What ccloop delivered for an issue that another depends on.
import type { Parent, ParentWork } from '../../workflow/stack.ts';
import { hasLostBase, pullRequestOf, readPull } from './pull-activity.ts';
import { latestReport } from './reports.ts';
import type { Repository } from './repository.ts';
import { roundsOfGeneration } from './rounds.ts';
import type { Issue } from './shapes.ts';
import { nameOf } from './task.ts';
import { threadOf } from './thread.ts';

/** With `mergedInto`, the branch that its pull request was merged into. */
export type ForgeParent = Parent & { mergedInto?: string };

/** Reads only what the issue `child` needs of it, and has its notes kept for that one's sake. */
export async function parentOf(repo: Repository, child: number, issue: Issue): Promise<ForgeParent | undefined> {
  if (issue.pull_request || issue.comments === 0) return undefined;
  const notes = repo.notes(child);
  if (!notes.data.parents.includes(issue.number)) {
    notes.data.parents.push(issue.number);
    notes.changed();
  }
  try {
    return await deliveredFor(repo, issue);
  } finally {
    repo.notes(issue.number).save();
  }
}

async function deliveredFor(repo: Repository, issue: Issue): Promise<ForgeParent | undefined> {
  const thread = await threadOf(repo, issue);
  const generation = roundsOfGeneration(thread.queueings, thread.entries);
  const named = { ...nameOf(issue), title: issue.title, report: latestReport(thread, generation)?.markdown };
  const link = thread.entries.findLast(({ pull, round }) => pull && generation.includes(round))?.pull;
  const found = link && (await readPull(repo, issue.number, link.number));
  if (!found) return named.report ? named : undefined;

  const { state, branch, base, mergeCommit } = pullRequestOf(found);
  const states: Record<typeof state, ParentWork['state']> = {
    open: thread.state && thread.state !== 'review' ? 'changing' : 'delivered',
    merged: 'merged',
    closed: thread.state && (await hasLostBase(repo, issue.number, found)) ? 'changing' : 'dropped',
  };
  return { ...named, work: { state: states[state], branch, mergeCommit }, mergedInto: mergeCommit && base };
}
