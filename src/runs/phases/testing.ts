import { rmSync } from 'node:fs';
import { runnerState } from '../../runner/runner.ts';
import { scrubRunner } from '../../runner/scrub.ts';
import { watchCommand } from '../../runner/watch.ts';
import type { ActiveRun, Progress } from '../active-run.ts';
import { explainCommand, startCommand, throwIfCommandNeverStarted } from '../start-command.ts';

const LOGGED_TEST_LINES = 20;

/** The tests run detached like an agent, so that they too outlive the supervisor and leave no process behind. */
export async function test(active: ActiveRun): Promise<Progress> {
  const { context, run } = active;
  const { testCommand } = run.terms;
  if (!testCommand) return { phase: 'judging' };

  const dir = active.folder('test');
  const adopted = runnerState(dir) !== 'unstarted';
  if (!adopted) {
    active.log('info', `testing: ${testCommand}`);
    await startCommand(context, dir, testCommand, context.workspace.folderOf(run.task.id), run.terms.timeoutMs);
  }
  const { passed, lost, output } = explainCommand(context, dir, await watchCommand(dir, active.watch));
  await throwIfCommandNeverStarted(context, dir, context.workspace.folderOf(run.task.id));
  if (adopted && lost && !active.interruption) {
    rmSync(dir, { recursive: true });
    return {};
  }
  await scrubRunner(dir, context.hide);
  active.log(passed ? 'info' : 'warn', passed ? 'the tests passed' : 'the tests failed');
  // As ccloop's own lines: the agent's are counted, so that an adopted run repeats none.
  if (!passed && output.trim()) active.log('info', output.trimEnd().split('\n').slice(-LOGGED_TEST_LINES).join('\n'));
  active.logBackup(
    await context.workspace.backUpAndClean(run.task.id, { id: `${run.id}-tests`, cause: 'left over after the tests' }),
  );
  return { phase: 'judging', evidence: { ...run.evidence, tests: { passed, output: context.hide(output) } } };
}
