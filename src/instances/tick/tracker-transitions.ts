// What a tick does that needs no agent.

import { move } from '../../runs/pending-writes.ts';
import { isoTime } from '../../text/time.ts';
import { VERIFYING_HOLD } from '../../workflow/result-text.ts';
import type { Site } from '../context.ts';
import { createFollowUps } from '../follow-ups.ts';
import type { Surveyed } from './plan-tasks.ts';

/** Carries out a step that only writes to the tracker. True if it did. */
export async function doChore(site: Site, { task, step, history }: Surveyed): Promise<boolean> {
  if (!history) return false;
  if (step.type === 'record') return (await move(site, task, history.round, step.move)) === 'recorded';
  if (step.type === 'follow-ups') return (await createFollowUps(site, { task, history }, step.numbers)).length > 0;

  const { lease, owner, pull } = history;
  if (owner !== site.rules.worker.name) return false;
  if (task.state === 'verifying' && lease && Date.parse(lease.expiresAt) - Date.now() < VERIFYING_HOLD / 2) {
    await site.tracker.renew(task.id, isoTime(Date.now() + VERIFYING_HOLD));
  }
  const memory = task.state === 'review' && pull?.checks === 'passing' ? site.memories.read(task.id) : undefined;
  if (memory && memory.attempts > 0) site.memories.write(task.id, { ...memory, attempts: 0 });
  return false;
}
