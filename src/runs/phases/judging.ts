import { NEVER_STARTED } from '../../workflow/agent-result.ts';
import { judgeMaintenance } from '../../workflow/maintenance-outcome.ts';
import { judgeAuthor } from '../../workflow/outcome.ts';
import { judgeReviewer } from '../../workflow/review-outcome.ts';
import type { Outcome } from '../../workflow/run.ts';
import type { ActiveRun, Progress } from '../active-run.ts';

/** Leaves the workspace, and turns the evidence into an outcome. */
export async function judge(active: ActiveRun): Promise<Progress> {
  const { interruption } = active;
  if (interruption?.type === 'withdraw') return { phase: 'withdrawing', withdrawn: interruption.reason };
  await active.leaveWorkspace();
  return { phase: 'publishing', outcome: outcomeOf(active) };
}

function outcomeOf({ run, interruption }: ActiveRun): Outcome {
  const ending = run.ending ?? NEVER_STARTED;
  switch (run.role) {
    case 'author':
      return judgeAuthor(run, ending, interruption);
    case 'reviewer':
      return judgeReviewer(run, ending, interruption);
    case 'maintenance':
      return judgeMaintenance(run, interruption);
  }
}
