// The trial merges that are known, and the trees that passed in them, so that nothing is tested twice.
import { join } from 'node:path';
import * as z from 'zod';
import type { InstanceContext } from '../instances/context.ts';
import { withMutex } from '../locks/mutex.ts';
import { cacheDir } from '../storage/state-dir.ts';
import { readStoredOr, writeStored } from '../storage/stored.ts';
import { fingerprint } from '../text/fingerprint.ts';
import { type Candidate, type Fault, Trial } from '../workflow/merge-plan.ts';
import type { Check } from '../workflow/run.ts';
import { treeOf } from '../workspace/combine.ts';
import type { Base } from './foundation.ts';
import { type Tester, tryMerging } from './trial.ts';
import { type CalledOff, testTrial } from './trial-tests.ts';

const MOST_TRIALS = 5;
const MOST_PASSES = 200;
const PASSED: Check = { passed: true, output: '' };

const Stored = z.object({
  trials: z.array(Trial.extend({ key: z.string(), heads: z.array(z.string()).default([]) })),
  passed: z.array(z.string()),
});
type Stored = z.infer<typeof Stored>;

export interface TrialOptions {
  /** Whether a result that is known should be found again. */
  afresh?: boolean;
  calledOff?: CalledOff;
}

export function knownTrial(context: InstanceContext, base: Base, candidates: Candidate[]): Trial | undefined {
  const key = keyOf(context, base, candidates);
  return read(context).trials.find((trial) => trial.key === key);
}

/** Until there is a current trial, a commit that failed the tests in its last one does not pass for ready. */
export function earlierFaults(context: InstanceContext, candidates: Candidate[]): Fault[] {
  const { trials } = read(context);
  return candidates.flatMap(({ id, head }) => {
    const last = trials.findLast(({ heads }) => heads.includes(head));
    return last?.faults.filter((fault) => fault.id === id && fault.kind === 'tests') ?? [];
  });
}

export function trialOf(
  context: InstanceContext,
  base: Base,
  candidates: Candidate[],
  options: TrialOptions = {},
): Promise<Trial> {
  return withMutex(join(context.stateDir, 'locks/trial'), async () => {
    const known = options.afresh ? undefined : knownTrial(context, base, candidates);
    if (known) return known;
    const results = new Map<string, Check>();
    const test = context.settings.TEST_COMMAND
      ? await testerFor(context, base, candidates, results, options)
      : undefined;
    const found = await tryMerging(await context.workspace.mirror(), base, candidates, test);
    const trial = {
      ...found,
      testRuns: results.size,
      key: keyOf(context, base, candidates),
      heads: candidates.map(({ head }) => head),
    };
    const { trials, passed } = read(context);
    const others = trials.filter(({ key }) => key !== trial.key);
    writeStored(pathOf(context), { passed, trials: [...others, trial].slice(-MOST_TRIALS) });
    return trial;
  });
}

/** Passes are kept for later trials. Failures only last for this one, in `results`. */
async function testerFor(
  context: InstanceContext,
  base: Base,
  candidates: Candidate[],
  results: Map<string, Check>,
  { afresh, calledOff = () => undefined }: TrialOptions,
): Promise<Tester> {
  const mirror = await context.workspace.mirror();
  const passOf = (tree: string): string => fingerprint(tree, commandsOf(context));
  const passes = new Set(afresh ? [] : read(context).passed);
  for (const { head, isTested } of afresh ? [] : candidates)
    if (isTested) passes.add(passOf(await treeOf(mirror, head)));

  return async ({ commit, tree }) => {
    const known = passes.has(passOf(tree)) ? PASSED : results.get(tree);
    if (known) return known;
    context.log('info', `trial merge: testing ${commit.slice(0, 8)}`);
    const result = await testTrial(context, base.branch, commit, calledOff);
    results.set(tree, result);
    const stored = read(context);
    const others = stored.passed.filter((pass) => pass !== passOf(tree));
    writeStored(pathOf(context), {
      ...stored,
      passed: [...others, ...(result.passed ? [passOf(tree)] : [])].slice(-MOST_PASSES),
    });
    return result;
  };
}

function keyOf(context: InstanceContext, base: Base, candidates: Candidate[]): string {
  return fingerprint(
    base.commit,
    candidates.map(({ id, head, parents }) => [id, head, parents]),
    commandsOf(context),
  );
}

function commandsOf({ settings }: InstanceContext): unknown {
  return [settings.SETUP_COMMAND, settings.TEST_COMMAND];
}

function read(context: InstanceContext): Stored {
  return readStoredOr(pathOf(context), Stored, () => {}) ?? { trials: [], passed: [] };
}

function pathOf({ stateDir }: InstanceContext): string {
  return join(cacheDir(stateDir), 'trials.json');
}
