import { deliveryIn } from '../../workflow/delivery.ts';
import type { History } from '../../workflow/history.ts';
import { type Entry, isChange, queues } from './events.ts';

/** An event that added `ai-todo`. Its id names the round that it starts. */
export interface Queueing {
  id: string;
  at: string;
}

/** The round of an issue that never had `ai-todo`. */
export const NO_ROUND = '0';

/** For an event that names no round, its time is all there is to go by. */
export function roundAt(queueings: Queueing[], at: string): string {
  return queueings.findLast((queueing) => Date.parse(queueing.at) <= Date.parse(at))?.id ?? NO_ROUND;
}

/** The rounds since a person last queued the task, oldest first. A round is ccloop's own if the one before announced it. */
export function roundsOfGeneration(queueings: Queueing[], entries: Entry[]): string[] {
  const rounds = [NO_ROUND, ...queueings.map(({ id }) => id)];
  const requeued = new Map(entries.filter(queues).map(({ round, cause }) => [round, cause !== 'reopen']));
  return rounds.slice(rounds.findLastIndex((_, index) => !requeued.get(rounds[index - 1] ?? '')));
}

type Recorded = Pick<
  History,
  | 'attempts'
  | 'expiries'
  | 'rejections'
  | 'branch'
  | 'commit'
  | 'backup'
  | 'delivery'
  | 'stack'
  | 'models'
  | 'latest'
  | 'askedAt'
  | 'questions'
  | 'answered'
  | 'earlierPulls'
>;

/** What the changes of this generation add up to. A comment that was answered in an earlier generation stays answered. */
export function recordedIn(generation: string[], entries: Entry[]): Recorded {
  const changes = entries.filter((entry) => isChange(entry) && generation.includes(entry.round));
  const last = <K extends keyof Entry>(key: K) => changes.findLast((entry) => entry[key] !== undefined)?.[key];
  const latest = changes.findLast(({ cause }) => cause !== 'follow-ups');
  const questions = changes.filter(({ cause }) => cause === 'asked');
  const earlier = entries.flatMap(({ pull, round }) => (pull && !generation.includes(round) ? [pull] : []));
  return {
    attempts: last('attempts') ?? 0,
    expiries: last('expiries') ?? 0,
    rejections: last('rejections') ?? 0,
    branch: last('branch'),
    commit: last('commit'),
    backup: last('backup'),
    ...deliveryIn(changes),
    latest: latest?.cause &&
      latest.to && { cause: latest.cause, to: latest.to, summary: latest.summary, at: latest.at },
    askedAt: questions.at(-1)?.at,
    questions: questions.length,
    answered: [...new Set(entries.flatMap(({ answered }) => answered ?? []))],
    earlierPulls: [...new Map(earlier.map((pull) => [pull.number, pull])).values()],
  };
}
