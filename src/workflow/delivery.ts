// What the changes of a generation say of the work that was delivered.
import type { Change, Work } from './change.ts';
import type { Stack } from './stack.ts';

export interface Delivered extends Work {
  /** The commit that was delivered last. */
  commit?: string;
  /** The independent reviewer's, if there is one. */
  verdict?: 'passed' | 'unverified';
}

type Recorded = Partial<Pick<Change, 'cause' | 'commit' | 'work' | 'stack' | 'model'>>;

export function deliveryIn(changes: Recorded[]): { delivery?: Delivered; stack?: Stack; models: string[] } {
  const stack = changes.findLast((change) => change.stack)?.stack;
  const models = [...new Set(changes.flatMap(({ model }) => model ?? []))];
  return { stack, models, delivery: changes.reduce<Delivered | undefined>(deliveredAfter, undefined) };
}

function deliveredAfter(before: Delivered | undefined, { cause, commit, work }: Recorded): Delivered | undefined {
  const headline = work?.headline ?? before?.headline;
  if (cause === 'delivered') return { headline, tests: work?.tests, commit };
  // Taking in a parent's changes leaves the task's own work, and so the verdict on it, as it was.
  if (cause === 'restacked' && work) return { ...before, tests: work.tests, commit };
  if (cause === 'passed') return { ...before, verdict: 'passed' };
  return cause === 'unverified' || cause === 'waved-through' ? { ...before, verdict: 'unverified' } : before;
}
