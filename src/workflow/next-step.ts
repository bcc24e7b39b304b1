import { clockTime, dayOf } from '../text/time.ts';
import { counted } from '../text/words.ts';
import { confirmedFollowUps, feedbackOf, unlistedRequests } from './feedback.ts';
import type { History } from './history.ts';
import { choiceProblem } from './model-choice.ts';
import { answersIn, shortAsking } from './questions.ts';
import { ineligibility } from './reviewers.ts';
import { type Rules, type RunStep, record, type Situation, type Step, wait } from './step.ts';
import { kindOf, reaches, type Task } from './task.ts';
import { delivers } from './task-kinds.ts';
import { isMerged, retargeting, updateFor, whyStopped } from './updates.ts';

type Why = Pick<RunStep, 'reason' | 'trigger' | 'byGit'>;

const OWNERLESS = 'ownerless: no readable claim; reopen it to start afresh';

const FAILURES: Partial<Record<Why['trigger'], string>> = {
  checks: 'did not make the checks pass',
  update: 'did not resolve its conflicts',
};

/** What to do about a task that has no run under way here. */
export function nextStep(situation: Situation, rules: Rules, now: number): Step {
  const { task, history } = situation;
  switch (task.state) {
    case 'todo':
      return whenQueued(situation, rules, now);
    case 'blocked':
      return whenBlocked(situation);
    case 'running':
      return expiry(history, now) ?? whenRunningElsewhere(history, rules, now);
    case 'paused':
      return whenPaused(situation, rules, now);
    case 'question':
      return whenAsking(situation, rules);
    case 'verifying':
      return whenVerifying(situation, rules, now);
    case 'review':
      return whenInReview(situation, rules, now);
    case 'stuck':
      return wait(history.latest?.to === 'stuck' ? history.latest.summary : 'marked stuck by a person');
  }
}

/** A queued task that nothing speaks against needs no history until its turn comes, which keeps a long queue cheap. */
export function stepWithoutHistory(task: Task, blockers: string[], rules: Rules): Step | undefined {
  if (task.state !== 'todo') return undefined;
  const bar = barOf(task, rules);
  if (bar) return wait(bar);
  if (blockers.length > 0 || task.kinds.length > 1 || choiceProblem(task)) return undefined;
  return { type: 'run', reason: 'queued', role: roleOf(task), trigger: 'task', attempt: 1 };
}

export function isHeld(history: History): boolean {
  return history.latest?.cause === 'paused' || history.latest?.cause === 'pause';
}

function whenQueued(situation: Situation, rules: Rules, now: number): Step {
  const { task, history, blockers } = situation;
  const bar = barOf(task, rules);
  if (bar) return wait(bar);
  if (task.kinds.length > 1) {
    return refuse(`It has more than one kind (${task.kinds.join(', ')}): keep one, then reopen it.`);
  }
  if (blockers.length > 0) {
    const text = blockers.map((blocker) => `- ${blocker}`).join('\n');
    return record({ cause: 'blocked', to: 'blocked', summary: 'Blocked until its dependencies are met.', text });
  }
  const { lease } = history;
  if (lease && Date.parse(lease.expiresAt) > now) return wait(`${lease.worker} is claiming it`);
  return work(situation, rules, now, { reason: 'queued', trigger: 'task' });
}

function whenBlocked({ history, blockers }: Situation): Step {
  if (!history.blockedByCcloop) return wait('blocked by a person; unblock it to go on');
  if (blockers.length > 0) return wait(blockers.join('; '));
  return record({ cause: 'unblocked', to: 'todo', summary: 'Its dependencies are met.', ...countsOf(history) });
}

function whenRunningElsewhere({ lease }: History, rules: Rules, now: number): Step {
  if (!lease) return wait(OWNERLESS);
  if (lease.worker !== rules.worker.name) return wait(`${lease.worker} has it`);
  return wait(`claimed under this name, but not from here; expires at ${clockTime(Date.parse(lease.expiresAt), now)}`);
}

function whenPaused(situation: Situation, rules: Rules, now: number): Step {
  const { history, localState } = situation;
  if (!history.owner) return wait(OWNERLESS);
  if (isHeld(history)) return wait('paused by the operator; unpause it to go on');
  if (history.owner !== rules.worker.name) return wait(`waits for its owner, ${history.owner}`);
  const stopped = whyStopped(situation);
  return stopped
    ? wait(stopped)
    : work(situation, rules, now, { reason: 'to be resumed', trigger: localState.trigger });
}

function whenAsking({ history, localState }: Situation, rules: Rules): Step {
  const { owner, latest } = history;
  const [answer] = owner === rules.worker.name ? answersIn(history, localState) : [];
  const question = latest?.to === 'question' ? shortAsking(latest.summary) : 'waits for a reply';
  if (!answer) return wait(owner ? question : OWNERLESS);
  return record({ cause: 'replied', to: 'paused', summary: `${answer.author} has answered, so the agent goes on.` });
}

function whenVerifying(situation: Situation, rules: Rules, now: number): Step {
  const { task, history } = situation;
  if (history.owner !== rules.worker.name) {
    return expiry(history, now) ?? wait(history.owner ? `with the reviewer of ${history.owner}` : OWNERLESS);
  }
  if (history.unapprovedBy) return refuseEdit(history.unapprovedBy);
  if (history.pull?.state === 'closed') {
    return record({ cause: 'waved-through', to: 'review', summary: 'Not verified: its pull request was closed.' });
  }
  // A reviewer that is set up like its author runs the same model, whatever name that gives itself.
  const alike = !task.model && rules.reviewer?.model === rules.worker.model ? [rules.worker.model] : [];
  const objection = rules.reviewer
    ? (ineligibility(rules.worker, rules.reviewer, task.level, [...(history.models ?? []), ...alike]) ?? task.barred)
    : 'no reviewer is set up';
  if (objection) return record({ cause: 'waved-through', to: 'review', summary: `Not verified: ${objection}.` });
  const attempt = situation.localState.verdictless + 1;
  return (
    delayOf(situation, now) ?? { type: 'run', reason: 'to be reviewed', role: 'reviewer', trigger: 'task', attempt }
  );
}

function whenInReview(situation: Situation, rules: Rules, now: number): Step {
  const { task, history } = situation;
  const latest = history.latest?.to === 'review' ? history.latest.summary : undefined;
  const recorded = isMerged(situation) ? `merged into ${history.pull?.base ?? situation.branchCheck?.target}` : latest;
  if (!history.owner) return wait(recorded ?? OWNERLESS);
  const reason = recorded ?? 'waits for a person';
  if (history.owner !== rules.worker.name || delivers(kindOf(task), 'sync')) return wait(reason);

  const numbers = confirmedFollowUps(history);
  if (numbers.length > 0) return { type: 'follow-ups', reason: 'follow-up issues were confirmed', numbers };

  const answered = unlistedRequests(history);
  if (answered.length > 0) {
    const listed = counted(history.proposal?.items.length ?? 0, 'follow-up issue');
    const summary = `Nothing was created: the report suggests only ${listed}. Ask again with the numbers of its list.`;
    return record({ cause: 'follow-ups', to: 'review', summary, answered });
  }

  const stopped = whyStopped(situation);
  return stopped ? wait(stopped) : (furtherWork(situation, rules, now) ?? wait(reason));
}

/** What git can do alone goes first, then people's feedback, then conflicts, then failing checks. */
function furtherWork(situation: Situation, rules: Rules, now: number): Step | undefined {
  const { history, localState } = situation;
  const update = isMerged(situation) ? undefined : updateFor(situation, rules);
  if (update?.by === 'git')
    return work(situation, rules, now, { reason: update.reason, trigger: 'update', byGit: true });
  const move = update || isMerged(situation) ? undefined : retargeting(situation);
  if (move) return record(move);

  const feedback = feedbackOf(history, rules.fixFailingChecks && !localState.baseFails);
  const isAsked = feedback.some(({ source }) => source !== 'checks');
  if (!isAsked && (update ? !update.by : feedback.length === 0)) return update && wait(update.reason);
  if (localState.followUps.filter(({ day }) => day === dayOf(now)).length >= rules.maxFeedbackRuns) {
    const waiting = update && !isAsked ? `${update.reason}, which` : 'feedback';
    return wait(`${waiting} waits for tomorrow: MAX_FOLLOW_UPS is ${rules.maxFeedbackRuns} a day`);
  }
  if (isAsked) {
    const afresh = { ...situation, localState: { ...localState, attempts: 0 } };
    return work(afresh, rules, now, { reason: 'has feedback', trigger: 'feedback' });
  }
  const why: Why = update
    ? { reason: update.reason, trigger: 'update' }
    : { reason: 'its checks fail', trigger: 'checks' };
  return work(situation, rules, now, why);
}

/** The one way to an author's run, so that no path gets around the attempt budget or an outsider's edit. */
function work(situation: Situation, rules: Rules, now: number, why: Why): Step {
  const { task, history, localState } = situation;
  if (history.unapprovedBy) return refuseEdit(history.unapprovedBy);
  const wrongChoice = !why.byGit && choiceProblem(task);
  if (wrongChoice) return refuse(`${wrongChoice}: correct it, and queue the task again.`);
  if (localState.attempts >= rules.maxAttempts && !why.byGit) {
    const failure = FAILURES[why.trigger] ?? 'did not deliver';
    return refuse(`Dead letter: ${counted(localState.attempts, 'run')} in a row ${failure}.`);
  }
  return delayOf(situation, now) ?? { type: 'run', role: roleOf(task), attempt: localState.attempts + 1, ...why };
}

function expiry(history: History, now: number): Step | undefined {
  const { lease } = history;
  if (!lease || Date.parse(lease.expiresAt) > now) return undefined;
  const counts = { ...countsOf(history), expiries: history.expiries + 1 };
  return counts.expiries < 2
    ? record({ cause: 'expired', to: 'todo', summary: `The claim of ${lease.worker} expired: requeued.`, ...counts })
    : record({ cause: 'expired', to: 'stuck', summary: 'Its claim expired for the second time.', ...counts });
}

/** What a requeue by ccloop carries into the next round. */
export function countsOf(history: History): Pick<History, 'attempts' | 'expiries' | 'rejections' | 'branch'> {
  const { attempts, expiries, rejections, branch } = history;
  return { attempts, expiries, rejections, branch };
}

function delayOf({ localState: { delay } }: Situation, now: number): Step | undefined {
  const until = delay && Date.parse(delay.until);
  return until && until > now ? wait(`next try at ${clockTime(until, now)}: ${delay.reason}`, until) : undefined;
}

function barOf(task: Task, { worker }: Rules): string | undefined {
  if (task.held) return 'held by the operator; unpause it to go on';
  if (reaches(worker.level, task.level)) return task.barred;
  return `needs level ${task.level}, and ${worker.name} is ${worker.level}`;
}

function roleOf(task: Task): 'author' | 'maintenance' {
  return delivers(kindOf(task), 'sync') ? 'maintenance' : 'author';
}

function refuseEdit(login: string): Step {
  return refuse(`${login} is not trusted, and edited or labelled it last: read it, then queue it again.`);
}

function refuse(summary: string): Step {
  return record({ cause: 'refused', to: 'stuck', summary });
}
