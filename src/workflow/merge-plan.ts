// The trial merge, and what `ccloop merge` shows and does.
import * as z from 'zod';
import { MERGE_METHODS, PullLink } from './task.ts';

/** A branch that may be merged. */
export interface Candidate {
  id: string;
  ref: string;
  head: string;
  builtOn?: string;
  parents: { id: string; ref: string }[];
  /** Whether the tests passed on `head` itself. */
  isTested: boolean;
}

export const Fault = z.object({
  id: z.string(),
  /** `parent`: it builds on something that cannot be merged. `refused`: the tracker would not merge it. */
  kind: z.enum(['conflict', 'tests', 'parent', 'refused']),
  reason: z.string(),
  causeLines: z.array(z.string()).optional(),
});
export type Fault = z.infer<typeof Fault>;

export const Trial = z.object({
  /** Those that merge and pass together, each with the tree that the base has after it. */
  order: z.array(z.object({ id: z.string(), tree: z.string() })),
  faults: z.array(Fault),
  testRuns: z.number(),
});
export type Trial = z.infer<typeof Trial>;

const Named = z.object({ id: z.string(), ref: z.string(), title: z.string() });
const LeftOut = Named.extend({ reason: z.string() });

/** What is known of merging an instance's work together. */
export interface TrialStatus {
  base: string;
  candidates: Candidate[];
  /** If one has been made for these very commits. */
  trial?: Trial;
  faults: Fault[];
}

export const MergePlan = z.object({
  instance: z.string(),
  base: z.string(),
  method: z.enum(MERGE_METHODS),
  /** What the trial merge ran. Without it, the steps are only known to merge. */
  testCommand: z.string().optional(),
  /** In order, each pinned to its commit. */
  steps: z.array(Named.extend({ commit: z.string(), pull: PullLink.optional(), note: z.string().optional() })),
  leftOut: z.array(LeftOut),
  /** The ids of those that were asked for, and need nothing more. */
  mergedAlready: z.array(z.string()).optional(),
});
export type MergePlan = z.infer<typeof MergePlan>;

export const MergeResult = z.object({
  instance: z.string(),
  merged: z.array(Named),
  /** Handed to the tracker's merge queue, which has yet to merge them. */
  queued: z.array(Named),
  /** The steps of the plan that did not happen. */
  failed: z.array(LeftOut),
});
export type MergeResult = z.infer<typeof MergeResult>;

/** Keeps the given order as far as it can. */
export function parentsFirst(candidates: Candidate[]): Candidate[] {
  const seen = new Set<string>();
  const visit = (id: string): Candidate[] => {
    const candidate = seen.has(id) ? undefined : candidates.find((one) => one.id === id);
    seen.add(id);
    return candidate ? [...candidate.parents.flatMap((parent) => visit(parent.id)), candidate] : [];
  };
  return candidates.flatMap(({ id }) => visit(id));
}
