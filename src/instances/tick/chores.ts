// What a tick does that needs no agent.
import { VERIFYING_HOLD } from '../../workflow/result-text.ts';
import type { Task } from '../../workflow/task.ts';
import { isoTime } from '../../workflow/time.ts';
import { createFollowUps } from '../follow-ups.ts';
import { move } from '../outbox.ts';
import type { Site } from '../site.ts';
import { cancelSetUp } from './set-up.ts';
import type { Surveyed } from './survey.ts';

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

/**
 * Removes the worktrees of closed tasks. Missing from the list proves nothing, so each is read; `unlisted` remembers
 * those that turned out to be open, which are not asked about again.
 */
export async function removeClosed(site: Site, tasks: Task[], spared: string[], unlisted: Set<string>): Promise<void> {
  const listed = new Set(tasks.map((task) => task.id));
  for (const id of site.workspace.tasks()) {
    if (listed.has(id)) unlisted.delete(id);
    if (listed.has(id) || spared.includes(id) || unlisted.has(id)) continue;
    const found = await site.tracker.read(id);
    unlisted.add(id);
    if (found !== 'closed') continue;
    await cancelSetUp(site, id);
    const backup = await site.workspace.remove(id);
    site.memories.forget(id);
    site.runs.revision++;
    site.log('info', `closed, so its worktree is removed${backup ? `; its changes are in backup ${backup.id}` : ''}`, {
      task: id,
    });
  }
}
