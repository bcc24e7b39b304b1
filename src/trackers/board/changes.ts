import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { USER_MODEL } from '../../board/agents.ts';
import { readDocument, renderReview, signature } from '../../board/documents.ts';
import type { Action } from '../../board/moves.ts';
import type { Params, Signature } from '../../board/state.ts';
import type { BoardTask } from '../../board/tasks.ts';
import { move } from '../../board/transition.ts';
import { writeText } from '../../storage/files.ts';
import { Refusal } from '../../text/errors.ts';
import { type Change, endsClaim } from '../../workflow/change.ts';
import { feedbackOf, uncreatedFollowUps } from '../../workflow/feedback.ts';
import { sameName, USER } from '../../workflow/reviewers.ts';
import { historyOf } from './history.ts';
import type { Identities } from './worker.ts';

export const PATCH = 'output/changes.patch';
const REPORT = 'output/report.md';
const RESULT = 'output/result.md';
const OPERATOR: Signature = { name: USER, model: USER_MODEL };
const OPERATORS_CAUSES: Change['cause'][] = ['paused', 'stopped', 'pause', 'unpause', 'reopen', 'waive'];

type Planned = [action: Action, by: Signature, params?: Params];

export function requestIdOf(change: Change): string {
  return `change:${change.op}`;
}

/**
 * Makes the moves that a change amounts to, under the caller's lock. The change rides on the last one, and each is
 * planned from where the task stands, so a repeat after a crash makes only those that are left.
 */
export function applyChange(root: string, start: BoardTask, change: Change, identities: Identities): void {
  let task = start;
  const plan = planOf(task, change, identities);
  for (const [index, [action, by, planned]] of plan.entries()) {
    const final = index === plan.length - 1;
    const documents = writeDocuments(task, action, by, change, planned);
    const params = { model: by.model, ...planned, ...documents, ...(final && { change }) };
    const requestId = final ? requestIdOf(change) : `${requestIdOf(change)}:${action}`;
    task = move(root, task, { action, actor: by.name, requestId, params }, Date.now()).task;
  }
}

function planOf(task: BoardTask, change: Change, identities: Identities): Planned[] {
  const { status, idle, passed } = task.state;
  switch (change.cause) {
    case 'passed':
    case 'rejected':
      if (change.cause === 'passed' && hasUnsubmittedWork(task, identities))
        return planToReach(task, change, identities);
      if (!identities.reviewer) throw new Refusal(`${task.id} has a verdict but no reviewer. Set REVIEWER_CMD again.`);
      return [['review', identities.reviewer, { result: change.cause === 'passed' ? 'pass' : 'fail' }]];
    case 'accept': {
      if (status !== 'awaiting_review') return [[passed ? 'approve' : 'activate', OPERATOR]];
      const review: Planned = ['review', OPERATOR, { result: 'pass' }];
      return task.contract.governance ? [review, ['approve', OPERATOR]] : [review];
    }
    case 'reject':
      if (status === 'awaiting_review') return [['review', OPERATOR, { result: 'fail' }]];
      return passed ? [['decline', OPERATOR, { result: 'fail' }]] : [['cancel', OPERATOR, { reason: change.summary }]];
    case 'reopen':
    case 'waive':
      return [[change.cause, OPERATOR]];
    case 'unpause':
      if (status === 'claimed') return [[idle === 'paused' ? 'resume' : 'note', OPERATOR]];
      return [['revive', OPERATOR, { executor: { name: identities.worker.name, model: identities.worker.model } }]];
    case 'expired':
      return [['sweep', identities.worker]];
    case 'follow-ups':
    case 'retargeted':
    case 'replied':
    case 'corrected':
      return [['note', identities.worker]];
    case 'delivered':
    case 'answered':
    case 'restacked':
    case 'unresolved':
    case 'asked':
    case 'interrupted':
    case 'postponed':
    case 'failed':
    case 'paused':
    case 'stopped':
    case 'unverified':
    case 'blocked':
    case 'unblocked':
    case 'refused':
    case 'waved-through':
    case 'pause':
      return planToReach(task, change, identities);
  }
}

/** A passed review would finish the task, and with it a reply that nobody has read, or follow-ups that await a yes. */
function hasUnsubmittedWork(task: BoardTask, { worker }: Identities): boolean {
  const history = historyOf(task, worker.name, Date.now());
  return (
    feedbackOf(history, false).some(({ source }) => source === 'comment') || uncreatedFollowUps(history).length > 0
  );
}

function planToReach({ state }: BoardTask, change: Change, { worker }: Identities): Planned[] {
  const { status, idle, executor } = state;
  // The model that claimed the task signs for it, even if the settings have changed since.
  const self = executor && sameName(executor.name, worker.name) ? executor : worker;
  const by = OPERATORS_CAUSES.includes(change.cause) ? OPERATOR : self;
  const reviewLease = { op: change.op, expiresAt: change.to === 'verifying' ? change.holdUntil : undefined };
  switch (change.to) {
    case 'stuck':
      if (status === 'blocked' || status === 'dlq') break;
      return [[status !== 'claimed' ? 'refuse' : by === OPERATOR ? 'stop' : 'block', by, { reason: change.summary }]];
    case 'question':
    case 'paused':
      if (idle === 'paused') break;
      if (status === 'blocked' || status === 'dlq')
        return [['revive', OPERATOR, { executor: { name: self.name, model: self.model } }]];
      return status === 'claimed'
        ? [['pause', by]]
        : [
            ['rework', self],
            ['pause', by],
          ];
    case 'review':
    case 'verifying':
      if (status === 'claimed')
        return [...(idle ? [['resume', self] satisfies Planned] : []), ['submit', self, reviewLease]];
      if (status === 'awaiting_review' && (endsClaim(change.cause) || change.to !== change.from))
        return [['hold', self, reviewLease]];
      break;
    case 'todo':
    case 'blocked':
      if (status !== 'open') return [['requeue', by]];
      break;
    case 'running':
      break;
    default:
      change.to satisfies never;
  }
  return [['note', by]];
}

/** ccloop's workers meet the same preconditions as any agent, so they write the same documents. */
function writeDocuments(task: BoardTask, action: Action, by: Signature, change: Change, planned?: Params): Params {
  const said = [change.summary, change.answer, change.text].filter(Boolean).join('\n\n');
  if (action === 'review' || action === 'decline') {
    const review = renderReview({ task, reviewer: by, result: planned?.result, findings: said });
    writeText(join(task.dir, 'REVIEW.md'), `${review}\n`);
  }
  if (action === 'block') writeText(join(task.dir, 'BLOCKED.md'), `${said}\n`);
  if (action !== 'submit') return {};
  writeText(join(task.dir, RESULT), `${said}\n`);
  if (change.report !== undefined) writeText(join(task.dir, REPORT), `${change.report}\n`);
  // Written whole, since bytes added to a UTF-16 file would not be its text.
  const progress = readDocument(task, 'PROGRESS.md') ?? '';
  writeText(join(task.dir, 'PROGRESS.md'), `${progress}[${signature(by)}] ${change.summary}\n`);
  return {
    outputRefs: [PATCH, REPORT, RESULT].filter((ref) => existsSync(join(task.dir, ref))),
    evidenceRefs: [change.commit ? `commit:${change.commit}` : `cat:${RESULT}`],
  };
}

export function filtered(change: Change, filter: (text: string) => string): Change {
  return {
    ...change,
    summary: filter(change.summary),
    text: change.text && filter(change.text),
    answer: change.answer && filter(change.answer),
    work: change.work && { ...change.work, headline: change.work.headline && filter(change.work.headline) },
    report: change.report && filter(change.report),
    followUps: change.followUps?.map((item) => ({ ...item, title: filter(item.title), body: filter(item.body) })),
  };
}
