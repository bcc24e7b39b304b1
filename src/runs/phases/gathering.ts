import { NEVER_STARTED } from '../../workflow/agent-result.ts';
import { readLastMessage } from '../../workflow/last-message.ts';
import { hasWorkToPush } from '../../workflow/outcome.ts';
import type { Evidence } from '../../workflow/run.ts';
import { sequelsOf } from '../../workspace/backups/manifest.ts';
import type { Rewrite } from '../../workspace/rewrite.ts';
import type { ActiveRun, Progress } from '../active-run.ts';
import { hasStarted, runCommand } from '../run-command.ts';
import { stackAt } from '../stacked.ts';

/** Commits what may be committed, backs up the rest, and notes what git says. */
export async function gather(active: ActiveRun): Promise<Progress> {
  // The folder must not be touched while hooks that an earlier process started are at work in it.
  let objection = hasStarted(active, 'commit') ? await commitWithHooks(active, ':') : undefined;
  const { context, run, interruption } = active;
  if (interruption?.type === 'withdraw') return { phase: 'withdrawing', withdrawn: interruption.reason };
  if (run.role !== 'author' || !run.place) return { phase: 'judging' };

  const { workspace, localStates, settings } = context;
  const { task, branch, place, terms, ending = NEVER_STARTED } = run;
  const clean = ending.kind === 'completed' && !interruption;
  const { proposal, noChange } = readLastMessage(ending.text);
  const leftovers = {
    title: proposal.title ?? task.title,
    keepsNewFiles: localStates.of(run).wasAttached,
    guidance: settings.COMMIT_GUIDANCE,
    async runWithHooks(command: string): Promise<void> {
      objection = await commitWithHooks(active, command);
    },
  };
  const { backup, skipped, stripped, damage, ...collected } = await workspace.collect(task.id, {
    base: terms.base,
    branch,
    since: place.commit,
    reason: { id: run.id, cause: interruption?.reason ?? (clean ? 'left over after a run' : ending.detail) },
    leftovers: clean && noChange === undefined ? leftovers : undefined,
    discard: interruption?.type === 'stop',
  });
  active.logBackup(backup);
  active.logBackup(stripped?.backup);

  const { commit, replaces, dropped } = await settleRewrite(active, collected.commit);
  if (dropped) objection ??= { by: 'dropped', output: context.hide(dropped.join('\n')) };
  const stack = await stackAt(active, commit);
  const work = branch ? await workspace.inspect(task.id, terms.base, commit, stack?.commits) : undefined;
  // Commits that undo each other are work only if something was delivered, which they take back.
  const isWork = work && !(work.isEmpty && run.trigger === 'task' && !run.pull);
  if (work?.conflicted.length) objection ??= { by: 'markers', output: work.conflicted.join('\n') };
  const { withheld = [] } = localStates.of(run);
  const evidence = {
    commit,
    commits: isWork ? work.commits.map(context.hide) : [],
    skipped,
    ignored: work?.ignored,
    warnings: work?.warnings,
    withheld: stripped ? [...withheld, { files: stripped.files, backup: stripped.backup?.id }] : withheld,
    backup: backup && { id: backup.id, files: backup.files },
    sequels: sequelsOf(context.stateDir, run.id).map(({ id, files }) => ({ id, files })),
    objection,
    replaces,
    isUnmerged: await isUnmerged(active, commit),
    // A report does not rest on the repository.
    problem: damage && branch ? damageProblem(damage) : undefined,
  };
  const goesOut =
    interruption?.type !== 'stop' && interruption?.type !== 'attach' && hasWorkToPush({ ...run, evidence });
  return { evidence, stack, phase: goesOut ? 'testing' : 'judging' };
}

async function settleRewrite({ context: { workspace, runs }, run }: ActiveRun, commit: string): Promise<Rewrite> {
  const { task, branch, terms, stack, from, mayRewrite = false } = run;
  // A first run has published nothing.
  if (!branch || (from === 'todo' && !run.pull && run.expiries === 0)) return { commit };
  return workspace.settleRewrite(task.id, {
    branch,
    commit,
    isAsked: mayRewrite,
    foundations: [await (await workspace.mirror()).startOf(terms.base), ...(stack?.commits ?? [])],
    ownRanges: () =>
      runs
        .ofTask(task.id)
        .flatMap(({ role, place, evidence: { commit: to } }) =>
          role === 'author' && place && to ? { from: place.commit, to } : [],
        ),
  });
}

async function isUnmerged({ context, run: { update } }: ActiveRun, commit: string): Promise<true | undefined> {
  if (!update?.commit) return undefined;
  return !(await (await context.workspace.mirror()).git.isAncestor(update.commit, commit)) || undefined;
}

async function commitWithHooks(active: ActiveRun, command: string): Promise<Evidence['objection']> {
  const result = await runCommand(active, 'commit', command, active.context.workspace.folderOf(active.run.task.id));
  return result?.passed === false ? { by: 'commit', output: result.output } : undefined;
}

function damageProblem(damage: string): Evidence['problem'] {
  return {
    summary: `The task’s repository did not survive the run: ${damage}. Nothing was pushed.`,
    text: 'ccloop made it again, with the commits that were sound. Unpause the task, and the agent goes on with the files that it left.',
  };
}
