// Finds an order in which branches merge and pass together, and what is wrong with the rest.

import { causeLinesIn } from '../text/cause-lines.ts';
import { conflictText } from '../workflow/branch-check.ts';
import type { Candidate, Fault, Trial } from '../workflow/merge-plan.ts';
import type { Check } from '../workflow/run.ts';
import { makeCommit, mergeOnto, treeOf } from '../workspace/combine.ts';
import type { Mirror } from '../workspace/mirror.ts';
import type { Base } from './foundation.ts';

/** The base with some branches merged into it. */
export interface State {
  commit: string;
  tree: string;
}

type Step = State & { candidate: Candidate };

export type Tester = (state: State) => Promise<Check>;

/** With no `test`, only conflicts are looked for. */
export async function tryMerging(
  mirror: Mirror,
  base: Base,
  candidates: Candidate[],
  test?: Tester,
): Promise<Omit<Trial, 'testRuns'>> {
  const start = { commit: base.commit, tree: await treeOf(mirror, base.commit) };
  const search = { mirror, base: base.branch, start };
  const failing: Fault[] = [];
  // What has passed stays in front when a later one is taken out, so it is not searched again.
  let passing = 0;
  for (;;) {
    const { steps, faults } = await fold(search, candidates, failing);
    const last = steps.at(-1);
    const result = { order: steps.map(({ candidate, tree }) => ({ id: candidate.id, tree })), faults };
    if (!test || !last || (await test(last)).passed) return result;

    const at = await firstFailing(
      passing,
      steps.length - 1,
      async (index) => (await test(steps[index] ?? last)).passed,
    );
    const culprit = steps[at] ?? last;
    const causeLines = causeLinesIn((await test(culprit)).output);
    if (at === 0 && !(await test(start)).passed) {
      const reason = `the tests fail on ${base.branch} itself`;
      return { order: [], faults: candidates.map(({ id }) => ({ id, kind: 'tests', reason, causeLines })) };
    }
    const partner = await partnerOf(
      search,
      steps.slice(0, at),
      culprit.candidate,
      async (merged) => merged !== undefined && (await test(merged)).passed,
    );
    const reason = partner ? `the tests fail together with ${partner.ref}` : `the tests fail on top of ${base.branch}`;
    failing.push({ id: culprit.candidate.id, kind: 'tests', reason, causeLines });
    passing = at;
  }
}

interface Search {
  mirror: Mirror;
  base: string;
  start: State;
}

async function fold(
  search: Search,
  candidates: Candidate[],
  known: Fault[],
): Promise<{ steps: Step[]; faults: Fault[] }> {
  const steps: Step[] = [];
  const faults = [...known];
  for (const candidate of candidates.filter(({ id }) => !known.some((fault) => fault.id === id))) {
    const { id, parents } = candidate;
    const missing = parents.find((parent) => !steps.some((step) => step.candidate.id === parent.id));
    if (missing) {
      faults.push({ id, kind: 'parent', reason: `it builds on ${missing.ref}, which cannot be merged yet` });
      continue;
    }
    const merged = await add(search.mirror, steps.at(-1) ?? search.start, candidate);
    if ('commit' in merged) {
      steps.push({ ...merged, candidate });
    } else {
      const partner = await partnerOf(search, steps, candidate, async (state) => state !== undefined);
      faults.push({ id, kind: 'conflict', reason: conflictText(partner?.ref ?? search.base, merged.conflicts) });
    }
  }
  return { steps, faults };
}

/** The step after which the candidate stops fitting. Nothing if it does not even fit on the base and its own parents. */
async function partnerOf(
  { mirror, start }: Search,
  before: Step[],
  candidate: Candidate,
  fits: (merged: State | undefined) => Promise<boolean>,
): Promise<Candidate | undefined> {
  const fitsAfter = async (count: number): Promise<boolean> => {
    let state: State = before[count - 1] ?? start;
    const parents = ancestorsOf(candidate, before).filter((one) =>
      before.slice(count).some((step) => step.candidate === one),
    );
    for (const next of [...parents, candidate]) {
      const merged = await add(mirror, state, next);
      if (!('commit' in merged)) return fits(undefined);
      state = merged;
    }
    return fits(state);
  };
  if (before.length === 0 || !(await fitsAfter(0))) return undefined;
  return before[(await firstFailing(1, before.length, fitsAfter)) - 1]?.candidate;
}

function ancestorsOf(candidate: Candidate, before: Step[]): Candidate[] {
  const wanted = new Set(candidate.parents.map(({ id }) => id));
  for (const { candidate: earlier } of before.toReversed()) {
    if (wanted.has(earlier.id)) for (const { id } of earlier.parents) wanted.add(id);
  }
  return before.map((step) => step.candidate).filter(({ id }) => wanted.has(id));
}

async function add(
  mirror: Mirror,
  { commit }: State,
  { head, builtOn }: Candidate,
): Promise<State | { conflicts: string[] }> {
  const merged = await mergeOnto(mirror, head, commit, builtOn);
  if ('conflicts' in merged) return merged;
  return { tree: merged.tree, commit: await makeCommit(mirror, merged.tree, [commit, head], 'Trial merge') };
}

/** By halves. `last` is known to fail. */
async function firstFailing(first: number, last: number, passes: (index: number) => Promise<boolean>): Promise<number> {
  if (first >= last) return last;
  const middle = Math.floor((first + last) / 2);
  return (await passes(middle)) ? firstFailing(middle + 1, last, passes) : firstFailing(first, middle, passes);
}
