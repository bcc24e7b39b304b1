import type { BoardTask, Step } from '../../board/tasks.ts';
import { head } from '../../text/words.ts';
import type { Change } from '../../workflow/change.ts';
import { deliveryIn } from '../../workflow/delivery.ts';
import type { History, Proposal, TaskComment } from '../../workflow/history.ts';
import { sameName, USER } from '../../workflow/reviewers.ts';
import type { Task } from '../../workflow/task.ts';

/** What a move made with `ccloop board` amounts to, where no change came with it. */
const CAUSES: Record<string, (step: Step) => Pick<Change, 'cause' | 'to'> | undefined> = {
  create: ({ after }) => (after.status === 'open' ? undefined : { cause: 'blocked', to: 'review' }),
  submit: () => ({ cause: 'delivered', to: 'review' }),
  block: () => ({ cause: 'failed', to: 'stuck' }),
  stop: () => ({ cause: 'stopped', to: 'stuck' }),
  pause: ({ actor }) => ({ cause: actor === USER ? 'pause' : 'interrupted', to: 'paused' }),
  resume: ({ actor }) => (actor === USER ? { cause: 'unpause', to: 'paused' } : undefined),
  requeue: () => ({ cause: 'unblocked', to: 'todo' }),
  reopen: () => ({ cause: 'reopen', to: 'todo' }),
  waive: () => ({ cause: 'waive', to: 'todo' }),
  sweep: ({ after }) => ({ cause: 'expired', to: after.status === 'dlq' ? 'stuck' : 'todo' }),
  review: ({ params, after }) =>
    params.result === 'pass'
      ? { cause: 'passed', to: 'review' }
      : { cause: 'rejected', to: after.status === 'dlq' ? 'stuck' : 'paused' },
};

export function historyOf(task: BoardTask, worker: string, now: number): History {
  const { state, trail } = task;
  const generation = trail.filter(({ seq }) => seq >= state.life);
  const changes = generation.flatMap(({ params }) => params.change ?? []);
  const last = <K extends keyof Change>(key: K) => changes.findLast((change) => change[key] !== undefined)?.[key];
  const questions = generation.filter(({ params }) => params.change?.cause === 'asked');
  const spelled = (name: string) => (sameName(name, worker) ? worker : name);
  const { executor, lease } = state;
  // Work that awaits review never expires on a board, so a reviewer's lease that ran out is simply gone.
  const live = lease && (state.status === 'claimed' ? !state.idle : Date.parse(lease.expiresAt) > now);
  return {
    round: String(state.round),
    generation: String(state.life),
    owner: executor && spelled(executor.name),
    lease: live ? { worker: spelled(lease.holder), op: lease.op, expiresAt: lease.expiresAt } : undefined,
    attempts: generation.reduce(attemptsAfter, 0),
    expiries: state.expiries,
    rejections: state.failedReviews,
    branch: last('branch'),
    commit: last('commit'),
    backup: last('backup'),
    ...deliveryIn(changes),
    latest: generation.flatMap(latestOf).at(-1),
    askedAt: questions.at(-1)?.at,
    questions: questions.length,
    blockedByCcloop: false,
    earlierPulls: [],
    comments: commentsOf(task),
    ownNames: [worker],
    untrusted: 0,
    answered: trail.flatMap(({ params }) => params.change?.answered ?? []),
    report: last('report'),
    proposal: proposalOf(generation),
    timeline: trail.filter(({ action }) => action !== 'renew').map((step) => ({ at: step.at, text: describe(step) })),
  };
}

export function historyInQuarantine({ barred = 'It is gone from the board.', updatedAt }: Task): History {
  const latest = { cause: 'refused', to: 'stuck', summary: barred, at: updatedAt } as const;
  const counts = { attempts: 0, expiries: 0, rejections: 0, untrusted: 0 };
  const lists = { earlierPulls: [], comments: [], answered: [], timeline: [] };
  return { round: '0', generation: '0', blockedByCcloop: false, latest, ...counts, ...lists };
}

export function commentsOf({ trail, state }: BoardTask): TaskComment[] {
  return trail.flatMap(({ seq, at, actor: author, params, facts }): TaskComment[] => {
    const said = { id: String(seq), at, author };
    if (params.remark !== undefined) return [{ ...said, source: 'comment', text: params.remark }];
    if (params.result !== 'fail' || seq < state.life) return [];
    return [{ ...said, source: 'findings', text: params.change?.text ?? params.change?.summary ?? facts.text ?? '' }];
  });
}

/** A person who puts a task back to work by hand gives it its attempts back. */
function attemptsAfter(attempts: number, { action, actor, params }: Step): number {
  const byHand = actor === USER && ['requeue', 'resume', 'revive'].includes(action);
  return params.change?.attempts ?? (byHand ? 0 : attempts);
}

function latestOf(step: Step): NonNullable<History['latest']>[] {
  const { change } = step.params;
  const said = change ?? CAUSES[step.action]?.(step);
  if (!said || said.cause === 'follow-ups') return [];
  const to = step.after.status === 'dlq' ? 'stuck' : said.to;
  return [{ cause: said.cause, to, summary: describe(step), at: step.at }];
}

function proposalOf(generation: Step[]): Proposal | undefined {
  const reported = generation.findLast(({ params }) => params.change?.report !== undefined);
  const { op: id, followUps: items = [] } = reported?.params.change ?? {};
  if (!reported || id === undefined || items.length === 0) return undefined;
  const since = generation.filter(({ seq }) => seq > reported.seq);
  const created = since.flatMap(({ params: { change } }) =>
    change?.created?.proposal === id ? change.created.numbers : [],
  );
  const replies = since.filter(({ params }) => params.remark !== undefined).map(({ seq }) => String(seq));
  return { id, items, approved: [], created: [...new Set(created)], replies };
}

const IN_WORDS: Partial<Record<Step['action'], string>> = {
  create: 'Created',
  activate: 'Activated',
  claim: 'Claimed',
  submit: 'Submitted',
  block: 'Blocked',
  review: 'Reviewed',
  approve: 'Approved',
  requeue: 'Requeued',
  pause: 'Paused',
  resume: 'Resumed',
  stop: 'Stopped',
  reopen: 'Reopened',
  waive: 'Dependencies waived',
  note: 'Comment',
  hold: 'Held for review',
  rework: 'Taken up again',
  revive: 'Revived',
};

function describe({ action, actor, params, after }: Step): string {
  if (params.change) return params.change.summary;
  if (action === 'create' && after.status !== 'open') return `${actor} proposed it: accept it to let work begin`;
  if (action === 'arrange')
    return `${params.priority ? `Priority set to ${params.priority}` : params.held ? 'Held' : 'Released'} by ${actor}`;
  const detail = params.remark ?? params.reason ?? after.reason ?? params.result;
  const what = action === 'sweep' ? 'The lease expired' : `${IN_WORDS[action] ?? action} by ${actor}`;
  return head(detail ? `${what} (${detail.replace(/\s+/g, ' ')})` : what, 300);
}
