// When a delivered branch must take in the branch that it aims at, and who does that.
import { conflictText } from './branch-check.ts';
import { whyHeld } from './stack.ts';
import type { Move, Rules, Situation } from './step.ts';

/** `by` is missing if it is left to a person. */
export interface Update {
  reason: string;
  by?: 'git' | 'agent';
}

export function updateFor({ branchCheck, history, localState }: Situation, rules: Rules): Update | undefined {
  if (!branchCheck || branchCheck.problem) return undefined;
  const { target, targetKey, conflicts, isBehind } = branchCheck;
  const tried = localState.updateTried?.targetKey === targetKey ? localState.updateTried.by : undefined;
  if (!conflicts && !isBehind && !history.pull?.lostBase) return undefined;
  if (!conflicts && !tried) return { reason: `follows ${target}`, by: 'git' };
  const reason = conflictText(target, conflicts ?? []);
  if (tried === 'agent') return { reason: `${reason}; the agent did not resolve that` };
  return rules.fixConflicts ? { reason, by: 'agent' } : { reason };
}

/** For a branch that has all that it needs, and only aims at a parent that has been merged. */
export function retargeting({ branchCheck, history: { stack } }: Situation): Move | undefined {
  if (!stack || !branchCheck || branchCheck.problem || branchCheck.target === stack.branch) return undefined;
  const { target: branch, parents } = branchCheck;
  const moved = { ...stack, branch, parents: parents.map(({ ref }) => ref) };
  return { cause: 'retargeted', to: 'review', summary: `It aims at ${branch} now.`, stack: moved };
}

export function isMerged({ history, branchCheck }: Pick<Situation, 'history' | 'branchCheck'>): boolean {
  return history.pull ? history.pull.state === 'merged' : branchCheck?.mergedAs !== undefined;
}

/** Why nothing is done about it until a person acts. */
export function whyStopped({ history: { pull }, parents }: Situation): string | undefined {
  if (pull?.state === 'merged') return undefined;
  const isClosed = pull?.state === 'closed' && !pull.lostBase;
  return isClosed ? `PR #${pull.number} was closed; reopen it to start afresh` : whyHeld(parents);
}

/** A finished task whose branch was deleted has been dealt with. */
export function isUnmerged(situation: Situation): boolean {
  return Boolean(situation.branchCheck?.head) && !isMerged(situation);
}
