import { ailmentOf, takeSeat, vacancies } from '../../accounts/availability.ts';
import { accountKey } from '../../config/agent-config.ts';
import { enterInLedger } from '../../notifications/tell-operator.ts';
import { runnerState } from '../../runner/runner.ts';
import { paragraphs } from '../../text/words.ts';
import { NO_SPEND } from '../../workflow/agent-result.ts';
import { needsNewBranch } from '../../workflow/local-state.ts';
import { rememberLaunch } from '../../workflow/local-state-changes.ts';
import type { Evidence } from '../../workflow/run.ts';
import type { Job, Progress, Subject } from '../active-run.ts';
import { type Call, readyAgent } from '../call-agent.ts';
import { deliveredCommit } from '../deliver.ts';
import { authorPrompt } from '../prompts/author-prompt.ts';
import { gatherContext } from '../prompts/references.ts';
import { reviewerPrompt } from '../prompts/reviewer-prompt.ts';
import { outwaitSummaries } from '../prompts/summaries.ts';
import { logBackup } from './gathering.ts';

type Stage = Pick<Call, 'cwd' | 'readableDirs' | 'prompt'>;

const SET_ASIDE =
  'Your last commits conflicted with the remote branch, and are no longer on it. Do that work again, in new commits.';

/** From a won claim to a started agent. */
export async function launch(job: Job): Promise<Progress> {
  const { site, run, performer } = job;
  if (runnerState(job.folder('agent')) !== 'unstarted') return { phase: 'running' };
  await outwaitSummaries(job);
  if (job.interruption) return { phase: 'gathering' };
  const subject = await job.readSubject();
  if (!subject) return { phase: 'withdrawing', withdrawn: 'It was closed or relabelled.' };

  if (subject.history.unapprovedBy) return job.suspend(`${subject.history.unapprovedBy} edited it after the claim`);

  const { unpushed } = site.memories.of(run);
  if (!run.agent && unpushed) {
    const { setAside } = await openWorkspace(job, subject);
    if (setAside) return { phase: 'judging', evidence: { ...run.evidence, problem: conflictProblem(setAside) } };
    job.log('info', 'trying the refused delivery again; the agent is not run');
    return { phase: 'gathering', ending: { ...unpushed.ending, spend: NO_SPEND }, remarks: unpushed.remarks };
  }
  if (!run.agent || performer?.agent.kind !== run.agent.kind) return job.suspend('its agent’s settings changed');

  const { kind, account } = run.agent;
  if (!job.seat) {
    const { free, busy, reason } = await vacancies(site, kind, [account], Date.now());
    if (free.length === 0 && !busy) return job.suspend(reason);
    const overflow = site.host.overflow();
    if (overflow) return { waits: overflow, accounts: [] };
    job.seat = await takeSeat(site, kind, free, run.task.id);
    if (!job.seat) return { waits: reason || `waits for ${account}`, accounts: [accountKey(kind, account)] };
  }

  const { seat } = job;
  const stage = await (run.role === 'reviewer' ? stageReviewer(job, subject) : stageAuthor(job, subject));
  // Preparing takes time, and a summary may have met the account's limit.
  const unwell = await ailmentOf(site, accountKey(kind, account));
  if (unwell) return job.suspend(unwell);
  if (job.interruption) return { phase: 'gathering' };

  const runner = await readyAgent(site, {
    ...stage,
    performer,
    seat,
    dir: job.folder('agent'),
    resume: run.resumes?.id,
    limits: { timeoutMs: run.terms.timeoutMs, stallMs: run.terms.stallMs },
  });
  try {
    // The one gate of every launch: it is counted on disk before the agent starts.
    site.memories.write(run.task.id, rememberLaunch(site.memories.of(run), job.run, Date.now()));
    job.save({ phase: 'running', failures: undefined });
    runner.start();
  } catch (error) {
    runner.abort();
    throw error;
  }
  job.log('info', `${kind} ${run.resumes ? 'resumed' : 'started'} on ${account}, attempt ${run.attempt}`);
  await enterInLedger(site, 'launch', `${run.id}-launch`, { task: run.task.id, run: run.id, kind, account });
  return {};
}

async function stageAuthor(job: Job, subject: Subject): Promise<Stage> {
  const { dir } = await openWorkspace(job, subject);
  const context = await gatherContext(job, subject.task);
  const memory = job.site.memories.of(job.run);
  const prompt = await authorPrompt(job.site, job.run, { ...subject, memory, context });
  const { remarks, proposal } = subject.history;
  const suggested = proposal?.items.map(({ title }, at) => ({ title, created: proposal.created.includes(at + 1) }));
  job.save({ remarks: remarks.map((remark) => remark.id), suggested });
  return { cwd: dir, prompt, readableDirs: context.attachments.length > 0 ? [job.folder('attachments')] : [] };
}

function conflictProblem(backup: string): Evidence['problem'] {
  return {
    summary: 'Its commits conflict with the remote branch, so nothing was pushed.',
    text: `They are kept in backup \`${backup}\`. Unpause the task, and the agent does the work again on the branch as it now is.`,
  };
}

/** `setAside` is the backup of commits that were never pushed, and that conflict with the remote's. */
async function openWorkspace(job: Job, { history }: Subject): Promise<{ dir: string; setAside?: string }> {
  const { workspace, memories } = job.site;
  const { task, kind, terms, from } = job.run;
  const memory = memories.of(job.run);
  if (kind === 'code' && !job.run.branch) {
    const kept = needsNewBranch(memory, history) ? undefined : memory.branch;
    job.save({ branch: kept ?? (await workspace.freeBranch(task.id)) });
  }
  const opened = await workspace.open(task.id, {
    base: terms.base,
    branch: job.run.branch,
    restore: memory.backup,
    recut: from === 'todo' && !memory.backup,
  });
  logBackup(job, opened.backup);
  if (opened.unrestored) {
    job.log('warn', `backup ${memory.backup} is kept, but was not restored: ${opened.unrestored}`);
    memories.write(task.id, { ...memory, backup: undefined });
  }
  if (opened.backup) {
    const briefing = paragraphs(SET_ASIDE, memory.briefing);
    memories.write(task.id, { ...memories.of(job.run), briefing, unpushed: undefined });
  }
  job.save({ place: { dir: opened.dir, commit: opened.commit } });
  return { ...opened, setAside: opened.backup?.id };
}

async function stageReviewer(job: Job, { task, history }: Subject): Promise<Stage> {
  const { workspace } = job.site;
  const { id, kind, terms } = job.run;
  const delivered = await deliveredCommit(job, history.branch);
  const underReview = (kind === 'code' && delivered) || undefined;
  const dir = await workspace.openThrowAway(id, terms.base, underReview);
  const commit = underReview ?? terms.base;
  job.save({ place: { dir, commit }, branch: history.branch });
  const work = kind === 'code' ? { diff: await workspace.diff(terms.base, commit) } : { report: history.report ?? '' };
  return { cwd: dir, readableDirs: [], prompt: reviewerPrompt(task, work) };
}
