import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { takeAccount } from '../accounts/availability.ts';
import { accountKey, type Performer } from '../config/agent-config.ts';
import { cacheDir, type Site } from '../instances/context.ts';
import { stopRunner } from '../runner/runner.ts';
import { listFolder } from '../storage/files.ts';
import { isoTime, MINUTE } from '../text/time.ts';
import { askAgent } from './call-agent.ts';
import { newRunId } from './run-store.ts';

const PROBE_SPACING = 10 * MINUTE;
const FOLDER_PREFIX = 'probe-';

/** Tries a parked account with the smallest possible question, so that no task is claimed just to find out. */
export async function probe(site: Site, performer: Performer, account: string): Promise<void> {
  const { kind } = performer.agent;
  const key = accountKey(kind, account);
  const seat = await takeAccount(site, kind, account, 'probe');
  if (!seat) return;
  const dir = join(cacheDir(site.stateDir), `${FOLDER_PREFIX}${newRunId(Date.now())}`);
  try {
    // Booked before it starts, like every launch: a probe that crashes is not repeated at once.
    const probeAt = isoTime(Date.now() + PROBE_SPACING);
    const store = await site.accounts();
    await store.update(key, (health) => ({ ...health, parked: health.parked && { ...health.parked, probeAt } }));
    const ending = await askAgent(site, { performer, seat, dir, prompt: 'Reply with the one word: OK' });
    if (ending.kind === 'completed') site.log('info', `${key} works again.`);
  } finally {
    await seat.lease?.release();
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Nobody waits for the answer to an earlier process's probe, and one that hangs would hold its account for good. */
export async function endStrayProbes(stateDir: string): Promise<void> {
  for (const name of listFolder(cacheDir(stateDir)).filter((each) => each.startsWith(FOLDER_PREFIX))) {
    const dir = join(cacheDir(stateDir), name);
    await stopRunner(dir);
    rmSync(dir, { recursive: true, force: true });
  }
}
