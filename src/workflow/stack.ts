// Work that builds on other tasks' unmerged work.
import * as z from 'zod';

export const Stack = z.object({
  /** The branch that the work aims at: a parent's, the one that combines several, or in the end the base branch. */
  branch: z.string(),
  /** The commits that it has been built on, oldest first. Its own work is what it changes since the last. */
  commits: z.array(z.string()),
  /** The refs of the parents that `branch` holds. */
  parents: z.array(z.string()),
});
export type Stack = z.infer<typeof Stack>;

/** A task that another depends on, with what ccloop delivered for it. */
export interface Parent {
  id: string;
  ref: string;
  title: string;
  report?: string;
  work?: ParentWork;
}

export interface ParentWork {
  /** `changing`: delivered once, and back at work. `dropped`: closed without being merged. */
  state: 'delivered' | 'changing' | 'merged' | 'dropped';
  branch: string;
  /** The commit that merged it. */
  mergeCommit?: string;
}

/** Holds the merge of a task's parents, where no single parent's branch has all their work. */
export function combinedBranch(task: string): string {
  return `ai-base/${task}`;
}

export function isCombinedBranch(branch: string): boolean {
  return branch.startsWith(combinedBranch(''));
}

export function isStackBranch(branch: string): boolean {
  return branch.startsWith('ai/issue-') || isCombinedBranch(branch);
}

export function isStacked(stack: Stack | undefined): stack is Stack {
  return stack !== undefined && isStackBranch(stack.branch);
}

export function whyHeld(parents: Parent[] = []): string | undefined {
  const dropped = parents.find(({ work }) => work?.state === 'dropped');
  return dropped && `held: it builds on ${dropped.ref}, which was closed unmerged; bring that back, or reopen this one`;
}
