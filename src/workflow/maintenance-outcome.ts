import { sentence } from '../text/words.ts';
import { failed, stopped } from './outcome.ts';
import { failedTests, objectionText, testLine } from './result-text.ts';
import { failsByItself, type Interruption, type Outcome, type Run } from './run.ts';

/** Maintenance is never retried: whatever goes wrong needs a person. */
export function judgeMaintenance(run: Run, interruption?: Interruption): Outcome {
  const { problem, objection, commit } = run.evidence;
  if (interruption?.type === 'stop') return stopped(run);
  if (interruption) return { cause: 'postponed', to: run.from, summary: sentence(`Postponed: ${interruption.reason}`) };
  if (problem) return failed(run, problem.summary, problem.text);
  if (objection) {
    const { summary, output } = objectionText(objection);
    return failed(run, `${summary}, so nothing was pushed.`, output);
  }
  if (failsByItself(run.evidence)) return failed(run, 'The tests failed, so nothing was pushed.', failedTests(run));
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
