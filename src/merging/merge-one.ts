// Merges one branch: through its pull request, or on a board in the user's clone.
import { setTimeout as sleep } from 'node:timers/promises';
import type { InstanceContext } from '../instances/context.ts';
import { enterInLedger } from '../ledger/enter.ts';
import { move } from '../runs/pending-writes.ts';
import { Refusal } from '../text/errors.ts';
import { doubling, MINUTE, SECOND } from '../text/time.ts';
import type { Pulls } from '../trackers/tracker.ts';
import type { Candidate } from '../workflow/merge-plan.ts';
import type { Situation } from '../workflow/step.ts';
import type { MergeMethod, PullRequest } from '../workflow/task.ts';
import { advanceBase } from '../workspace/base-branch.ts';
import { makeCommit, mergeOnto, mergeTrees, treeOf } from '../workspace/combine.ts';
import { local } from '../workspace/git.ts';
import { pushCommit } from '../workspace/push.ts';
import { replayOnto } from '../workspace/replay.ts';
import { signCommits } from '../workspace/sign.ts';
import type { Base } from './foundation.ts';

export interface Merging {
  situation: Situation;
  candidate: Candidate;
  base: Base;
  method: MergeMethod;
  /** Whether a board counts the task as done already. */
  isAccepted: boolean;
}

export async function mergeOne(context: InstanceContext, merging: Merging): Promise<'merged' | 'queued'> {
  const { pulls } = context.tracker;
  const {
    candidate: { id, head },
    base,
    method,
    situation,
  } = merging;
  const { pull } = situation.history;
  const outcome = pulls && pull ? await mergePull(context, pulls, pull, merging) : await mergeLocally(context, merging);
  await enterInLedger(context, 'operator', `merge-${id}-${head}`, { action: 'merge', task: id, commit: head });
  context.log('info', `${outcome === 'merged' ? 'merged' : 'queued for merging'} into ${base.branch} by ${method}`, {
    task: id,
  });
  return outcome;
}

export async function accept(context: InstanceContext, { task, history }: Situation, base: string): Promise<void> {
  await move(context, task, history.round, {
    cause: 'accept',
    to: 'review',
    summary: `Merged into ${base} by the operator.`,
  });
}

async function mergePull(
  context: InstanceContext,
  pulls: Pulls,
  { number, branch }: PullRequest,
  merging: Merging,
): Promise<'merged' | 'queued'> {
  const {
    candidate: { id, head },
    base,
    method,
  } = merging;
  const pull = await context.tracker.pull(number);
  if (pull?.state === 'merged') return 'merged';
  if (pull?.state !== 'open') throw new Refusal(`PR #${number} was closed.`);
  if (pull.base !== base.branch) await pulls.retarget(id, number, base.branch);
  const commit = await restacked(context, branch, merging);
  // The tracker learns of a push a moment later, and would call the commit stale.
  const giveUpAt = Date.now() + MINUTE;
  for (let tries = 1; commit !== head && Date.now() < giveUpAt; tries++) {
    if ((await context.tracker.pull(number))?.commit !== head) break;
    await sleep(doubling(100, tries, 2 * SECOND));
  }
  return pulls.merge(id, number, commit, method);
}

/**
 * After a squash of its parent, the tracker's own merge may not give the tree that was tested. Only then does the branch get
 * a commit that takes in the base, since a push restarts checks and may dismiss approvals.
 */
async function restacked(
  { workspace }: InstanceContext,
  branch: string,
  { candidate: { head, builtOn }, base }: Merging,
): Promise<string> {
  const mirror = await workspace.mirror();
  const wanted = builtOn && (await mergeOnto(mirror, head, base.commit, builtOn));
  if (!wanted || wanted.via === base.commit || !('tree' in wanted)) return head;
  const plain = await mergeTrees(mirror, head, base.commit);
  if ('tree' in plain && plain.tree === wanted.tree) return head;
  const merged = await makeCommit(mirror, wanted.tree, [head, base.commit], `Merge ${base.branch} into ${branch}`);
  const commit = await signCommits(mirror, merged);
  const result = await pushCommit(mirror, branch, commit);
  if (!result.pushed)
    throw new Refusal(`The remote refused the push that takes in its merged parent: ${result.refusal}`);
  return commit;
}

async function mergeLocally(context: InstanceContext, merging: Merging): Promise<'merged'> {
  const { situation, candidate, base, isAccepted } = merging;
  const { head, builtOn } = candidate;
  const { branch = '' } = situation.history;
  const mirror = await context.workspace.mirror();
  if ((await mirror.clone.git.commitOf(local(branch))) !== head)
    throw new Refusal('Its branch has moved since the plan was shown.');
  const merged = await mergeOnto(mirror, head, base.commit, builtOn);
  if ('conflicts' in merged) throw new Refusal(`It conflicts with ${base.branch}.`);
  const commit = await commitOf(context, merged.tree, merging);
  await advanceBase(mirror, base.branch, { from: base.commit, commit: await signCommits(mirror, commit), head });
  if (!isAccepted) await accept(context, situation, base.branch);
  return 'merged';
}

/** What the base branch moves to. Whatever the method, it has the `tree` that was tested. */
async function commitOf({ workspace, hide }: InstanceContext, tree: string, merging: Merging): Promise<string> {
  const { situation, candidate, base, method } = merging;
  const { task, history } = situation;
  const mirror = await workspace.mirror();
  switch (method) {
    case 'merge':
      return makeCommit(mirror, tree, [base.commit, candidate.head], hide(`Merge ${task.ref}: ${task.title}`));
    case 'squash':
      return makeCommit(mirror, tree, [base.commit], hide(`${history.delivery?.headline ?? task.title} (${task.ref})`));
    case 'rebase': {
      const tip = await replayOnto(mirror, candidate.head, base.commit, history.stack?.commits ?? []);
      if (tip && (await treeOf(mirror, tip)) === tree) return tip;
      throw new Refusal(`Its commits do not apply to ${base.branch} one by one. Set MERGE_METHOD to merge or squash.`);
    }
  }
}
