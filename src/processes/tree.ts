import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../text/errors.ts';
import { SECOND } from '../text/time.ts';
import { BOOT_ID, type ProcessIdentity } from './identity.ts';
import { type ProcessRow, processTable, type ScannedProcess } from './process-table.ts';

/** The variable that marks every process of one run, those that leave its process group too. */
export const RUN_TAG = 'CCLOOP_RUN_TAG';

export const GRACE_MS = 5 * SECOND;

/** An agent whose command dies before it does asks the model what to do next. So parents are signalled first. */
const HEAD_START_MS = SECOND;
const POLL_MS = 15;
/** A process stuck in the kernel outlasts even SIGKILL, but it will run no more code. */
const KILL_PATIENCE_MS = 5 * SECOND;

/**
 * A shell command that marks a run's processes a second time, for those that drop their variables too. The mark is a
 * limit on file locks, which is inherited and which Linux does not enforce. dash calls it -w, and bash -x.
 */
export function markCommand(tag: string): string {
  return `{ ulimit -S -w ${markOf(tag)} || ulimit -S -x ${markOf(tag)}; } 2>/dev/null`;
}

/** Ends the leader, its group, whatever carries its tag, and their descendants: SIGTERM first, then SIGKILL. */
export async function endTree(leader: ProcessIdentity, tag: string, graceMs = GRACE_MS): Promise<void> {
  if (leader.bootId !== BOOT_ID) return;
  const killAt = performance.now() + graceMs;
  const allAt = performance.now() + Math.min(HEAD_START_MS, graceMs / 2);
  const known = new Set([keyOf(leader)]);
  const warned = new Set<string>();

  while (performance.now() < killAt + KILL_PATIENCE_MS) {
    const began = performance.now();
    const members = membersOf(leader, tag, known);
    if (members.length === 0) return;
    const parents = new Set(members.filter((one) => one.pid !== leader.pid && !isSandbox(one)).map(({ pid }) => pid));
    for (const member of members) {
      const key = keyOf(member);
      known.add(key);
      const isTurn = !parents.has(member.parent) || performance.now() >= allAt;
      if (isTurn && !warned.has(key) && !isSandbox(member)) {
        signal(member, 'SIGTERM', 'SIGCONT');
        warned.add(key);
      }
      if (performance.now() >= killAt) signal(member, 'SIGKILL');
    }
    // A scan blocks the process, and on macOS it is slow.
    await sleep(Math.max(POLL_MS, 2 * (performance.now() - began)));
  }
}

/** A dead leader's number may since have gone to a stranger, so its group counts only with a proven member in it. */
function membersOf(leader: ProcessIdentity, tag: string, known: ReadonlySet<string>): ScannedProcess[] {
  const rows = processTable.scan();
  const isMarked = (row: ScannedProcess) => row.variable(RUN_TAG) === tag || row.lockLimit?.() === markOf(tag);
  const proven = rows.filter((row) => known.has(keyOf(row)) || isMarked(row));
  const members = new Set(proven);
  // A set's loop also visits what is added during it.
  for (const member of members) {
    const inLeadersGroup = member.group === leader.pid;
    for (const row of rows) {
      if (row.parent === member.pid || (inLeadersGroup && row.group === leader.pid)) members.add(row);
    }
  }
  return [...members].filter(({ pid }) => pid !== process.pid);
}

function markOf(tag: string): string {
  return String(Number.parseInt(`1${tag.replaceAll('-', '').slice(0, 12).padEnd(12, '0')}`, 16));
}

/** At SIGTERM bubblewrap dies, and takes all inside with it before they can clean up. It leaves when they have. */
function isSandbox(member: ScannedProcess): boolean {
  return member.name?.() === 'bwrap';
}

function keyOf({ pid, startTime }: { pid: number; startTime: string }): string {
  return `${pid} ${startTime}`;
}

function signal({ pid }: ProcessRow, ...signals: NodeJS.Signals[]): void {
  try {
    for (const name of signals) process.kill(pid, name);
  } catch (error) {
    if (!hasCode(error, 'ESRCH', 'EPERM')) throw error;
  }
}
