import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { holderOf } from '../../src/locks/claims.ts';
import { bundle, start } from './programs.ts';

const CONTENDERS = 6;
const STALL_MS = 30_000;

/**
 * Real processes contend for one mutex, and are stopped and killed at random, half of the time while they hold it.
 * A round is one taking of the lock. The seed fixes the faults; the system's scheduling varies.
 * `unlocked` leaves the mutex out, to show that the trial can fail.
 */
export async function lockTrial({ rounds, seed, unlocked = false }) {
  const dir = mkdtempSync(join(tmpdir(), 'ccloop-lock-trial-'));
  const [lock, journal] = [join(dir, 'lock'), join(dir, 'journal')];
  const random = seeded(seed);
  const program = await bundle('contender', dir);
  const hire = () => start(process.execPath, [program, lock, journal, ...(unlocked ? ['unlocked'] : [])]);
  writeFileSync(journal, '');

  const contenders = Array.from({ length: CONTENDERS }, hire);
  const faults = { stops: 0, kills: 0 };
  let counts = judge('');
  try {
    for (let movedAt = Date.now(); counts.rounds < rounds || faults.kills === 0; ) {
      await sleep(random() * 30);
      const [aim, pick, fault, length] = [random(), random(), random(), random()];
      const holding = holderOf(lock)?.pid;
      const holder = contenders.findIndex(({ child }) => child.pid === holding);
      const index = aim < 0.5 && holder >= 0 ? holder : Math.floor(pick * CONTENDERS);
      const victim = contenders[index];
      if (contenders.some(({ child }) => child.exitCode !== null)) throw new Error('A contender crashed.');
      if (counts.rounds > 0 && fault < 0.12) {
        appendFileSync(journal, `doomed ${victim.child.pid}\n`);
        await victim.kill();
        contenders[index] = hire();
        faults.kills++;
      } else if (counts.rounds > 0) {
        victim.child.kill('SIGSTOP');
        await sleep(length * 40);
        victim.child.kill('SIGCONT');
        faults.stops++;
      }
      const before = counts.rounds;
      counts = judge(readFileSync(journal, 'utf8'));
      if (counts.rounds > before) movedAt = Date.now();
      if (Date.now() - movedAt > STALL_MS) throw new Error(`Nobody got the lock after round ${before}.`);
    }
    return { ...counts, ...faults };
  } finally {
    await Promise.all(contenders.map((contender) => contender.kill()));
    rmSync(dir, { recursive: true, force: true });
  }
}

function judge(journal) {
  const counts = { rounds: 0, doubleHolds: 0, takeovers: 0 };
  const inside = new Set();
  const doomed = new Set();
  for (const [, event, pid] of journal.matchAll(/^(\w+) (\d+)\n/gm)) {
    if (event === 'doomed') doomed.add(pid);
    if (event === 'out') inside.delete(pid);
    if (event !== 'in') continue;
    for (const other of inside) if (doomed.has(other) && inside.delete(other)) counts.takeovers++;
    if (inside.size > 0) counts.doubleHolds++;
    inside.add(pid);
    counts.rounds++;
  }
  return counts;
}

function seeded(seed) {
  let state = seed >>> 0;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
