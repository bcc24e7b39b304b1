import { HOUR, isoTime } from '../../text/time.ts';
import type { TaskState } from '../../workflow/task.ts';
import { type Entry, isChange } from './events.ts';

/** For a claim that states no expiry: the default time limit of a run, and a grace. */
const DEFAULT_LEASE = 3 * HOUR;

export interface Ownership {
  owner?: string;
  /** The claims that were neither abandoned nor ended, earliest first. Some may have expired. */
  open: Entry[];
  /** The winning claim, or the result that keeps the task for its reviewer. */
  lease?: Entry;
  /** Whether the lease's result is posted but its label is still on, so that the lease can yet expire or be finished. */
  ending: boolean;
}

/** Who has the task, from the events of its present round in the order of their comments. */
export function ownershipOf(entries: Entry[], states: TaskState[], now: number): Ownership {
  let owner: string | undefined;
  let open: Entry[] = [];
  let awaitingReviewer: Entry | undefined;
  let ended: { lease?: Entry; from?: TaskState } = {};
  for (const entry of entries) {
    if (entry.type === 'claim') {
      if (owner !== undefined && owner !== entry.worker) continue;
      open.push(entry);
      ended = {};
    } else if (entry.type === 'abandon') {
      open = open.filter((claim) => !abandons(entry, claim));
    } else if (endsLease(entry)) {
      const lease = open.findLast(({ worker }) => worker === entry.worker) ?? open[0] ?? awaitingReviewer;
      owner = lease?.worker ?? owner ?? (entry.type === 'result' ? entry.worker : undefined);
      ended = entry.from === entry.to ? {} : { lease: lease ?? ended.lease, from: entry.from };
      awaitingReviewer = entry.to !== 'verifying' ? undefined : entry.expires_at ? entry : awaitingReviewer;
      open = [];
    } else if (entry.cause === 'unpause') {
      owner ??= entry.worker;
    }
  }
  const winner = open.find((claim) => isLive(claim, now)) ?? open.at(-1);
  const ending = !winner && ended.from !== undefined && states.includes(ended.from);
  const lease = winner ?? (ending ? ended.lease : awaitingReviewer);
  return { owner: owner ?? winner?.worker, open, lease, ending };
}

export function expiryOf({ expires_at: stated, at }: Entry): string {
  return stated && !Number.isNaN(Date.parse(stated)) ? stated : isoTime(Date.parse(at) + DEFAULT_LEASE);
}

export function isLive(claim: Entry, now: number): boolean {
  return Date.parse(expiryOf(claim)) > now;
}

function endsLease(entry: Entry): boolean {
  const leased = entry.from === 'running' || entry.from === 'verifying';
  return entry.type === 'result' || (isChange(entry) && leased && entry.to !== entry.from);
}

/** An abandon names the op of its claim. One that names none gives up all of its worker's. */
function abandons(abandon: Entry, claim: Entry): boolean {
  return abandon.worker === claim.worker && (abandon.op === claim.op || abandon.op === unnamedOp(abandon.commentId));
}

export function unnamedOp(commentId: number): string {
  return `comment-${commentId}`;
}
