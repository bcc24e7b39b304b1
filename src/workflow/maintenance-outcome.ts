import { failed, stopped } from './outcome.ts';
import { outputOf, testLine } from './result-text.ts';
import type { Interruption, Outcome, Run } from './run.ts';

/** Maintenance is never retried: whatever goes wrong needs a person. */
export function judgeMaintenance(run: Run, interruption?: Interruption): Outcome {
  const { problem, tests, commit } = run.evidence;
  if (interruption?.type === 'stop') return stopped(run);
  if (interruption) return { cause: 'postponed', to: run.from, summary: `Postponed: ${interruption.reason}.` };
  if (problem) return failed(run, problem.summary, problem.text);
  if (tests && !tests.passed) {
    return failed(run, 'The tests failed, so nothing was pushed.', outputOf(run.terms.testCommand, tests.output));
  }
  const done = { cause: 'delivered', to: 'review', attempts: 0 } as const;
  const pull = `PR #${run.pull?.number}`;
  if (commit === run.place?.commit) return { ...done, summary: `${pull} is up to date with ${run.terms.base}.` };
  return {
    ...done,
    summary: `Synced ${pull} with ${run.terms.base} by ${run.strategy}.`,
    text: testLine(run),
    push: true,
  };
}
