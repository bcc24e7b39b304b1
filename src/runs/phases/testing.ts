import { needsTests } from '../../workflow/outcome.ts';
import type { Evidence, RunIn } from '../../workflow/run.ts';
import type { ActiveRun, Progress } from '../active-run.ts';
import { prePushObjection } from '../pre-push.ts';
import { failingBase, noteTestsPassed } from '../test-base.ts';
import { hasBegun, type Tested, testCommit } from '../test-commit.ts';

/** Asks the project whether the commit may go out: first its pre-push hook, then its tests. */
export async function test(active: ActiveRun, run: RunIn<'testing'>): Promise<Progress> {
  const { commit } = run.evidence;
  if (!commit || !run.branch) return { phase: 'judging' };
  const objection = await prePushObjection(active, run.branch, commit);
  const isTested = !objection && (run.role === 'maintenance' || needsTests(run));
  const tests = isTested ? await runTests(active, commit) : undefined;
  return { phase: 'judging', evidence: { ...run.evidence, objection, tests } };
}

async function runTests(active: ActiveRun, commit: string): Promise<Evidence['tests']> {
  const { testCommand } = active.run.terms;
  if (!testCommand || isCalledOff(active, 'test')) return undefined;
  active.log('info', `testing: ${testCommand}`);
  const result = await testCommit(active, 'test', commit, testCommand);
  active.log(result.passed ? 'info' : 'warn', result.passed ? 'the tests passed' : 'the tests failed');
  if (result.passed) noteTestsPassed(active);
  if (result.passed || isCalledOff(active, 'base')) return result;
  return { ...result, failingBase: await failingBase(active, commit, testCommand) };
}

/** What has begun is still followed, since that is what ends it. */
function isCalledOff(active: ActiveRun, name: Tested): boolean {
  return active.interruption !== undefined && !hasBegun(active, name);
}
