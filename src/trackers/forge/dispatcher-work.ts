// What AI Dispatcher did on an issue and did not record: its branch, its pull request, and the comments that it dealt with.
import type { TaskComment } from '../../workflow/history.ts';
import { DEFAULT_KIND, delivers } from '../../workflow/task-kinds.ts';
import { type Entry, isChange } from './events.ts';
import { traitsOf } from './labels.ts';
import { unnamedOp } from './ownership.ts';
import type { Repository } from './repository.ts';
import { contentOf, type Issue, Pull } from './shapes.ts';
import type { Thread } from './thread.ts';

/** The branch on which it began this generation's work, and when. Nothing if ccloop began it. */
export function inheritedBranch(
  { issue, entries }: Thread,
  generation: string[],
): { name: string; since: string } | undefined {
  const own = entries.filter(({ round }) => generation.includes(round));
  const claim = own.find((entry) => entry.type === 'claim');
  if (!claim || !isDispatchers(claim) || !deliversCommits(issue)) return undefined;
  return { name: own.findLast(({ branch }) => branch)?.branch ?? dispatcherBranch(issue), since: claim.at };
}

export function dispatcherBranch({ number }: Issue): string {
  return `ai/issue-${number}`;
}

export function deliversCommits({ labels }: Issue): boolean {
  return delivers(traitsOf(labels).kinds[0] ?? DEFAULT_KIND, 'commits');
}

/** The branch's open pull request, or else one that ended after the work began. */
export async function pullOfBranch(
  repo: Repository,
  issue: Issue,
  branch: string,
  since?: string,
): Promise<Pull | undefined> {
  const head = encodeURIComponent(`${repo.name.split('/')[0]}:${branch}`);
  const path = repo.client.paged(`${repo.path}/pulls?state=all&head=${head}`);
  const listed = await repo.notes(issue.number).reads.list(path, Pull, { stamp: contentOf(issue) });
  const pulls = listed.filter((pull) => pull.head.ref === branch);
  const isOfThisWork = ({ updated_at }: Pull) => !since || Date.parse(updated_at) >= Date.parse(since);
  return pulls.find(({ state }) => state === 'open') ?? pulls.find(isOfThisWork);
}

/** The ids of the comments from before its last result, for which no second run is paid. */
export function answeredByDispatcher({ entries }: Thread, comments: TaskComment[]): string[] {
  const last = entries.findLast((entry) => isChange(entry) && isDispatchers(entry));
  if (!last) return [];
  // Times count whole seconds, so the order of ids decides where there is one.
  const isEarlier = ({ id, source, at }: TaskComment) =>
    source === 'comment'
      ? Number(id.split(':')[1]) < last.commentId
      : source !== 'checks' && Date.parse(at) < Date.parse(last.at);
  return comments.filter(isEarlier).map(({ id }) => id);
}

/** Each of ccloop's own events has an op. */
function isDispatchers({ op, commentId }: Entry): boolean {
  return op === unnamedOp(commentId);
}
