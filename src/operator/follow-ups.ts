import { join } from 'node:path';
import type { InstanceContext } from '../instances/context.ts';
import { withMutex } from '../locks/mutex.ts';
import type { Subject } from '../runs/active-run.ts';
import { move } from '../runs/pending-writes.ts';
import { counted, paragraphs } from '../text/words.ts';
import type { TaskPast } from '../trackers/tracker.ts';

/** Creates these of a report's suggested issues, and says so on the task. */
export async function createFollowUps(
  context: InstanceContext,
  { task, history }: Subject,
  numbers: number[],
): Promise<string[]> {
  const { proposal, round } = history;
  if (!proposal) return [];
  const lines = await createSuggested(context, { task, history }, numbers);
  await move(context, task, round, {
    cause: 'follow-ups',
    to: task.state,
    summary: `Created ${counted(lines.length, 'follow-up issue')}.`,
    text: lines.map((line) => `- ${line}`).join('\n'),
    created: { proposal: proposal.id, numbers },
  });
  return lines;
}

/** Each is created once, however often it is asked for. Returns their refs and titles. */
export async function createSuggested(
  context: InstanceContext,
  { task, history }: TaskPast,
  numbers: number[],
): Promise<string[]> {
  const { proposal } = history;
  const lines = [];
  for (const number of numbers) {
    const item = proposal?.items[number - 1];
    if (!item) continue;
    const body = paragraphs(item.body, `Suggested in the report on ${task.ref}.`);
    const op = `follow-up-${task.id}-${proposal.id}-${number}`;
    // The operator and a tick may both be at it.
    const made = await withMutex(join(context.stateDir, 'locks/follow-ups'), () =>
      context.tracker.create({ ...item, body, op }),
    );
    lines.push(`${made.ref} ${item.title}`);
  }
  return lines;
}
