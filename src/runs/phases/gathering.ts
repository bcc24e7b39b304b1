import { NEVER_STARTED } from '../../workflow/agent-result.ts';
import { needsTests } from '../../workflow/outcome.ts';
import type { Evidence } from '../../workflow/run.ts';
import { sequelsOf } from '../../workspace/backups/manifest.ts';
import type { ActiveRun, Progress } from '../active-run.ts';

/** Commits what may be committed, backs up the rest, and notes what git says. */
export async function gather(active: ActiveRun): Promise<Progress> {
  const { context, run, interruption } = active;
  if (interruption?.type === 'withdraw') return { phase: 'withdrawing', withdrawn: interruption.reason };
  if (run.role !== 'author' || !run.place) return { phase: 'judging' };

  const { workspace, localStates } = context;
  const { task, branch, place, terms, ending = NEVER_STARTED } = run;
  const clean = ending.kind === 'completed' && !interruption;
  const { commit, backup, skipped, stripped, damage } = await workspace.collect(task.id, {
    base: terms.base,
    branch,
    since: place.commit,
    reason: { id: run.id, cause: interruption?.reason ?? (clean ? 'left over after a run' : ending.detail) },
    message: clean ? task.title : undefined,
    discard: interruption?.type === 'stop',
  });
  active.logBackup(backup);
  active.logBackup(stripped?.backup);

  const { withheld = [] } = localStates.of(run);
  const evidence = {
    commit,
    commits: branch ? (await workspace.commits(terms.base, commit)).map(context.hide) : [],
    skipped,
    withheld: stripped ? [...withheld, { files: stripped.files, backup: stripped.backup?.id }] : withheld,
    backup: backup && { id: backup.id, files: backup.files },
    sequels: sequelsOf(context.stateDir, run.id).map(({ id, files }) => ({ id, files })),
    // A report does not rest on the repository.
    problem: damage && branch ? damageProblem(damage) : undefined,
  };
  const isTested = clean && !evidence.problem && needsTests({ ...run, evidence }, ending);
  return { evidence, phase: isTested ? 'testing' : 'judging' };
}

function damageProblem(damage: string): Evidence['problem'] {
  return {
    summary: `The task’s repository did not survive the run: ${damage}. Nothing was pushed.`,
    text: 'ccloop made it again, with the commits that were sound. Unpause the task, and the agent goes on with the files that it left.',
  };
}
