import { needsTests } from '../../workflow/outcome.ts';
import type { Evidence, RunIn } from '../../workflow/run.ts';
import type { ActiveRun, Progress } from '../active-run.ts';
import { hasStarted, runCommand } from '../run-command.ts';
import { failingBase, noteTestsPassed } from '../test-base.ts';
import { hasBegun, type Tested, testCommit } from '../test-commit.ts';

/** Asks the project whether the commit may go out: first its pre-push hook, then its tests. */
export async function test(active: ActiveRun, run: RunIn<'testing'>): Promise<Progress> {
  const { commit } = run.evidence;
  if (!commit || !run.branch) return { phase: 'judging' };
  const objection = await askPrePushHook(active, run.branch, commit);
  const isTested = !objection && (run.role === 'maintenance' || needsTests(run));
  const tests = isTested ? await runTests(active, commit) : undefined;
  return { phase: 'judging', evidence: { ...run.evidence, objection, tests } };
}

async function askPrePushHook(active: ActiveRun, branch: string, commit: string): Promise<Evidence['objection']> {
  const { workspace } = active.context;
  const { id, task } = active.run;
  const line = hasStarted(active, 'pre-push') ? ':' : await workspace.prePushCommand(task.id, branch, commit);
  if (!line) return undefined;
  const result = await runCommand(active, 'pre-push', line, workspace.folderOf(task.id));
  active.logBackup(
    await workspace.backUpAndClean(task.id, { id: `${id}-hook`, cause: 'left over after the pre-push hook' }),
  );
  if (!result) return askPrePushHook(active, branch, commit);
  return result.passed ? undefined : { by: 'pre-push', output: result.output };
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
