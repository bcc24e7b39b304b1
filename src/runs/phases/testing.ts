import { rmSync } from 'node:fs';
import { runnerState } from '../../runner/runner.ts';
import { scrubRunner } from '../../runner/scrub.ts';
import { watchCommand } from '../../runner/watch.ts';
import type { Job, Progress } from '../active-run.ts';
import { explainCommand, startCommand, throwIfCommandNeverStarted } from '../start-command.ts';
import { logBackup } from './gathering.ts';

const LOGGED_TEST_LINES = 20;

/** The tests run detached like an agent, so that they too outlive the supervisor and leave no process behind. */
export async function test(job: Job): Promise<Progress> {
  const { site, run } = job;
  const { testCommand } = run.terms;
  if (!testCommand || !run.place) return { phase: 'judging' };

  const dir = job.folder('test');
  const adopted = runnerState(dir) !== 'unstarted';
  if (!adopted) {
    job.log('info', `testing: ${testCommand}`);
    await startCommand(site, dir, testCommand, site.workspace.folderOf(run.task.id), run.terms.timeoutMs);
  }
  const { passed, lost, output } = explainCommand(site, dir, await watchCommand(dir, job.watch));
  await throwIfCommandNeverStarted(site, dir, run.place.dir);
  if (adopted && lost && !job.interruption) {
    rmSync(dir, { recursive: true });
    return {};
  }
  await scrubRunner(dir, site.hide);
  job.log(passed ? 'info' : 'warn', passed ? 'the tests passed' : 'the tests failed');
  // As ccloop's own lines: the agent's are counted, so that an adopted run repeats none.
  if (!passed && output.trim()) job.log('info', output.trimEnd().split('\n').slice(-LOGGED_TEST_LINES).join('\n'));
  logBackup(
    job,
    await site.workspace.sweep(run.task.id, { id: `${run.id}-tests`, cause: 'left over after the tests' }),
  );
  return { phase: 'judging', evidence: { ...run.evidence, tests: { passed, output: site.hide(output) } } };
}
