import { availability, leaseFirstFree, whyUnavailable } from '../../accounts/availability.ts';
import { accountKey } from '../../config/agent-config.ts';
import { enterInLedger } from '../../ledger/enter.ts';
import { runnerState } from '../../runner/runner.ts';
import { NEVER_STARTED, NO_SPEND } from '../../workflow/agent-result.ts';
import { asksForRewrite, feedbackOf, receiptsFor } from '../../workflow/feedback.ts';
import { needsNewBranch } from '../../workflow/local-state.ts';
import type { Evidence } from '../../workflow/run.ts';
import { delivers } from '../../workflow/task-kinds.ts';
import type { ActiveRun, Progress, Subject } from '../active-run.ts';
import { type Call, readyAgent } from '../call-agent.ts';
import { deliveredCommit } from '../deliver.ts';
import { authorPrompt } from '../prompts/author-prompt.ts';
import { readPullTemplate } from '../prompts/pull-template.ts';
import { readReferences } from '../prompts/references.ts';
import { reviewerPrompt } from '../prompts/reviewer-prompt.ts';
import { outwaitSummaries } from '../prompts/summaries.ts';
import { prepareRestart } from '../restart.ts';
import { stackAt } from '../stacked.ts';

type Prepared = Pick<Call, 'cwd' | 'readableDirs' | 'prompt'>;

/** From a won claim to a started agent. */
export async function launch(active: ActiveRun): Promise<Progress> {
  const { context, run } = active;
  if (runnerState(active.agentFolder) !== 'unstarted') return { phase: 'running' };
  await outwaitSummaries(active);
  if (active.interruption) return { phase: 'gathering' };
  const { corrections } = run;
  if (corrections) return startAgent(active, () => prepareRestart(active, corrections));
  const subject = await active.readSubject();
  if (!subject) return { phase: 'withdrawing', withdrawn: 'It was closed or relabelled.' };

  if (subject.history.unapprovedBy) return active.suspend(`${subject.history.unapprovedBy} edited it after the claim`);

  const { unpushed } = context.localStates.of(run);
  if (!run.agent && unpushed) {
    const { setAside } = await openWorkspace(active, subject);
    if (setAside) return { phase: 'judging', evidence: { ...run.evidence, problem: conflictProblem(setAside) } };
    active.log('info', 'delivering the work as it stands; the agent is not run');
    return { phase: 'gathering', ending: { ...unpushed.ending, spend: NO_SPEND }, remarks: unpushed.remarks };
  }
  if (run.update?.byGit) {
    await openWorkspace(active, subject);
    return withoutAgent(active);
  }
  return startAgent(active, () => (run.role === 'reviewer' ? prepareReviewer : prepareAuthor)(active, subject));
}

async function startAgent(active: ActiveRun, prepare: () => Promise<Prepared | undefined>): Promise<Progress> {
  const { context, run, agentConfig } = active;
  if (!run.agent || agentConfig?.agent.kind !== run.agent.kind) return active.suspend('its agent’s settings changed');

  const { kind, account } = run.agent;
  if (!active.lease) {
    const { free, busy, reason } = await availability(context, { ...agentConfig, accounts: [account] }, Date.now());
    if (free.length === 0 && !busy) return active.suspend(reason);
    const overflow = context.host.overflow();
    if (overflow) return { waits: overflow, accounts: [] };
    active.lease = await leaseFirstFree(context, agentConfig, free, run.task.id);
    if (!active.lease) return { waits: reason || `waits for ${account}`, accounts: [accountKey(kind, account)] };
  }

  const { lease } = active;
  const prepared = await prepare();
  if (!prepared) return withoutAgent(active);
  // Preparing takes time, and a summary may have met the account's limit.
  const unavailable = await whyUnavailable(context, accountKey(kind, account), agentConfig.model);
  if (unavailable) return active.suspend(unavailable);
  if (active.interruption) return { phase: 'gathering' };

  const runner = await readyAgent(context, {
    ...prepared,
    agentConfig,
    lease,
    dir: active.agentFolder,
    resume: run.resumes?.id,
    limits: { timeoutMs: run.terms.timeoutMs, stallMs: run.terms.stallMs },
  });
  try {
    // The one gate of every launch: it is counted on disk before the agent starts.
    context.localStates.launched(active.run, Date.now());
    active.save({ phase: 'running', failures: undefined });
    runner.start();
  } catch (error) {
    runner.abort();
    throw error;
  }
  active.log('info', `${kind} ${run.resumes ? 'resumed' : 'started'} on ${account}, attempt ${run.attempt}`);
  await enterInLedger(context, 'launch', `${run.id}-launch${run.corrections?.restarts ?? ''}`, {
    task: run.task.id,
    run: run.id,
    kind,
    account,
  });
  return {};
}

/** The merge is git's alone. If it stopped at conflicts, nothing of it is committed. */
function withoutAgent({ run: { update } }: ActiveRun): Progress {
  const ending = { ...NEVER_STARTED, kind: 'completed', detail: '' } as const;
  return { phase: 'gathering', agent: undefined, ending, update: update && { ...update, byGit: true } };
}

/** Nothing if the conflicts that the agent was to resolve are gone. */
async function prepareAuthor(active: ActiveRun, subject: Subject): Promise<Prepared | undefined> {
  const { dir } = await openWorkspace(active, subject);
  const { update, from } = active.run;
  if (update && !update.conflicts && from === 'review') return undefined;
  const feedback = from === 'todo' ? [] : feedbackOf(subject.history, false);
  if (asksForRewrite(feedback)) active.save({ mayRewrite: true });
  if (active.run.branch) active.save({ template: await readPullTemplate(active.context) });
  const references = await readReferences(active, subject.task);
  const localState = active.context.localStates.of(active.run);
  const parents = await active.context.tracker.parents(subject.task);
  const prompt = await authorPrompt(active.context, active.run, { ...subject, localState, references, parents });
  const { proposal } = subject.history;
  const suggested = proposal?.items.map(({ title }, at) => ({ title, created: proposal.created.includes(at + 1) }));
  active.save({ remarks: receiptsFor(subject.history), suggested });
  return { cwd: dir, prompt, readableDirs: references.attachments.length > 0 ? [active.folder('attachments')] : [] };
}

function conflictProblem(backup: string): Evidence['problem'] {
  return {
    summary: 'Its commits conflict with the remote branch, so nothing was pushed.',
    text: `They are kept in backup \`${backup}\`. Unpause the task, and the agent does the work again on the branch as it now is.`,
  };
}

/** `setAside` is the backup of commits that were never pushed, and that conflict with the remote's. */
async function openWorkspace(active: ActiveRun, { history }: Subject): Promise<{ dir: string; setAside?: string }> {
  const { workspace, localStates } = active.context;
  const { task, kind, terms, from, update, stack } = active.run;
  const localState = localStates.of(active.run);
  if (delivers(kind, 'commits') && !active.run.branch) {
    const kept = needsNewBranch(localState, history) ? undefined : localState.branch;
    active.save({ branch: kept ?? (await workspace.freeBranch(task.id)) });
  }
  const opened = await workspace.open(task.id, {
    base: terms.base,
    branch: active.run.branch,
    restore: localState.backup,
    recut: from === 'todo' && !localState.backup,
    takeIn: update && { builtOn: stack?.commits.at(-1), message: `Merge ${terms.base} into ${active.run.branch}` },
  });
  active.logBackup(opened.backup);
  if (opened.unrestored) {
    active.log('warn', `backup ${localState.backup} is kept, but was not restored: ${opened.unrestored}`);
    localStates.backupNotRestored(active.run);
  }
  if (opened.backup) localStates.commitsSetAside(active.run);
  active.save({
    place: { dir: opened.dir, commit: opened.commit },
    stack: await stackAt(active, opened.commit),
    update: update && {
      ...update,
      commit: opened.base,
      conflicts: opened.conflicts?.length ? opened.conflicts : undefined,
    },
  });
  return { ...opened, setAside: opened.backup?.id };
}

async function prepareReviewer(active: ActiveRun, { task, history }: Subject): Promise<Prepared> {
  const { workspace } = active.context;
  const { id, kind, terms } = active.run;
  const delivered = await deliveredCommit(active, history.branch);
  const underReview = (delivers(kind, 'commits') && delivered) || undefined;
  const dir = await workspace.throwAways.open(id, terms.base, underReview);
  const commit = underReview ?? terms.base;
  active.save({ place: { dir, commit }, branch: history.branch });
  const work = delivers(kind, 'commits')
    ? { diff: await workspace.diff(terms.base, commit) }
    : { report: history.report ?? '' };
  return { cwd: dir, readableDirs: [], prompt: reviewerPrompt(task, work) };
}
