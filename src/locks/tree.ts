import { setTimeout as sleep } from 'node:timers/promises';
import { hasCode } from '../workflow/errors.ts';
import { SECOND } from '../workflow/time.ts';
import { BOOT_ID, type ProcessIdentity } from './identity.ts';
import { type ProcessRow, processTable } from './process-table.ts';

/** The variable that marks every process of one run, those that leave its process group too. */
export const RUN_TAG = 'CCLOOP_RUN_TAG';

const POLL_MS = 15;
/** A process stuck in the kernel outlasts even SIGKILL, but it will run no more code. */
const KILL_PATIENCE_MS = 5 * SECOND;

/** Ends the leader, its group, whatever carries its tag, and their descendants: SIGTERM first, then SIGKILL. */
export async function endTree(leader: ProcessIdentity, tag: string, graceMs = 5 * SECOND): Promise<void> {
  if (leader.bootId !== BOOT_ID) return;
  const killAt = performance.now() + graceMs;
  const known = new Set([keyOf(leader)]);
  const warned = new Set<string>();

  while (performance.now() < killAt + KILL_PATIENCE_MS) {
    const members = membersOf(leader, tag, known);
    if (members.length === 0) return;
    for (const member of members) {
      const key = keyOf(member);
      known.add(key);
      if (!warned.has(key)) signal(member, 'SIGTERM', 'SIGCONT');
      warned.add(key);
      if (performance.now() >= killAt) signal(member, 'SIGKILL');
    }
    await sleep(POLL_MS);
  }
}

/** A dead leader's number may since have gone to a stranger, so its group counts only with a proven member in it. */
function membersOf(leader: ProcessIdentity, tag: string, known: ReadonlySet<string>): ProcessRow[] {
  const rows = processTable.rows().filter(({ pid }) => pid !== process.pid);
  const proven = rows.filter((row) => known.has(keyOf(row)) || processTable.carries(row.pid, `${RUN_TAG}=${tag}`));
  const members = new Set(proven);
  // A set's loop also visits what is added during it.
  for (const member of members) {
    const inLeadersGroup = member.group === leader.pid;
    for (const row of rows) {
      if (row.parent === member.pid || (inLeadersGroup && row.group === leader.pid)) members.add(row);
    }
  }
  return [...members];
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
