// From an ended agent to an outcome on disk. Nothing here touches the tracker.
import { type Ending, NO_SPEND } from '../../workflow/ending.ts';
import { judgeMaintenance } from '../../workflow/maintenance-outcome.ts';
import { judgeAuthor, needsTests } from '../../workflow/outcome.ts';
import { judgeReviewer } from '../../workflow/review-outcome.ts';
import type { Evidence, Outcome } from '../../workflow/run.ts';
import type { Backup } from '../../workspace/backups.ts';
import { sequelsOf } from '../../workspace/manifest.ts';
import type { Job, Progress } from './job.ts';

const NEVER_STARTED: Ending = {
  kind: 'interrupted',
  detail: 'never started',
  text: '',
  deniedTools: [],
  spend: NO_SPEND,
};

/** Commits what may be committed, backs up the rest, and notes what git says. */
export async function gather(job: Job): Promise<Progress> {
  const { site, run, interruption } = job;
  if (interruption?.type === 'withdraw') return { phase: 'withdrawing', withdrawn: interruption.reason };
  if (run.role !== 'author' || !run.place) return { phase: 'judging' };

  const { workspace } = site;
  const { task, branch, place, ending = NEVER_STARTED } = run;
  const clean = ending.kind === 'completed' && !interruption;
  const label = { id: run.id, cause: interruption?.reason ?? (clean ? 'left over after a run' : ending.detail) };
  const skipped =
    clean && branch ? await workspace.commitLeftovers(task.id, { since: place.commit, message: task.title }) : [];
  const backup =
    branch && interruption?.type !== 'stop'
      ? await workspace.sweep(task.id, label)
      : await workspace.resetTo(task.id, { branch, commit: place.commit }, label);
  logBackup(job, backup);

  const withheld = branch ? await screenCommits(job, place.commit) : undefined;
  const commit = await workspace.head(task.id);
  const evidence = {
    commit,
    commits: branch ? (await workspace.commits(run.terms.base, commit)).map(site.hide) : [],
    skipped,
    withheld,
    backup: backup && { id: backup.id, files: backup.files },
    sequels: sequelsOf(site.stateDir, run.id).map(({ id, files }) => ({ id, files })),
  };
  return { evidence, phase: clean && needsTests({ ...run, evidence }, ending) ? 'testing' : 'judging' };
}

async function screenCommits(job: Job, since: string): Promise<Evidence['withheld']> {
  const { workspace, memories } = job.site;
  const { withheld: earlier = [] } = memories.of(job.run);
  const { id, task, terms } = job.run;
  const files = await workspace.withhold(task.id, { since, base: terms.base });
  if (files.length === 0) return earlier;
  const backup = await workspace.sweep(task.id, { id: `${id}-withheld`, cause: 'taken out of the agent’s commits' });
  logBackup(job, backup);
  return [...earlier, { files, backup: backup?.id }];
}

export async function judge(job: Job): Promise<Progress> {
  const { interruption } = job;
  if (interruption?.type === 'withdraw') return { phase: 'withdrawing', withdrawn: interruption.reason };
  await leaveWorkspace(job);
  return { phase: 'publishing', outcome: outcomeOf(job) };
}

export async function leaveWorkspace({ site, run }: Job): Promise<void> {
  if (run.role === 'reviewer') await site.workspace.removeThrowAway(run.id);
  else await site.workspace.close(run.task.id);
}

export function logBackup(job: Job, backup: Backup | undefined): void {
  if (backup) job.log('info', `backed up and cleaned as ${backup.id}: ${backup.cause}`);
}

function outcomeOf({ run, interruption }: Job): Outcome {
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
