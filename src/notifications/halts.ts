// When the operator hears that work has stopped, and that it goes on again.
import * as z from 'zod';
import { MINUTE } from '../text/time.ts';

/** Something that stops work, as one tick found it. */
export interface Cause {
  reason: string;
  /** The tasks that it holds up. None if the tick could not even list them. */
  tasks: string[];
}

export const Halt = z.object({
  topic: z.string(),
  reason: z.string(),
  tasks: z.array(z.string()),
  since: z.number(),
  told: z.boolean(),
});
export type Halt = z.infer<typeof Halt>;

/** What a tick that got through the list has seen of the tasks. */
export interface Progress {
  started: ReadonlySet<string>;
  /** Those that would run and do not, for whatever reason. */
  waiting: ReadonlySet<string>;
}

const TOPIC_WORDS = 4;
/** A network or a server that is away usually comes back before anybody could help. */
const MAY_PASS =
  /did not (?:answer|finish)|answered 5\d\d|error: 5\d\d|ccloop waits until|resolve (?:host|proxy)|(?:failed to|couldn't) connect|connection (?:reset|refused|closed)|timed out|unreachable|hung up|ECONN|EAI_AGAIN/i;
const AWAY = 'away';
export const PATIENCE = 10 * MINUTE;

/**
 * A cause that is not found again need not be gone: the tick may have stopped at an earlier question, such as a busy
 * account. So a halt is over only when one of its tasks has started, or none of them waits any more.
 */
export function nextHalts(known: Halt[], causes: Cause[], progress: Progress | undefined, now: number) {
  const found = new Map<string, Halt>();
  for (const { reason, tasks } of causes) {
    const topic = topicOf(reason);
    const halt = found.get(topic) ?? {
      topic,
      since: now,
      told: false,
      ...known.find((one) => one.topic === topic),
      reason,
      tasks: [],
    };
    halt.tasks.push(...tasks);
    found.set(topic, halt);
  }
  const isOver = ({ tasks }: Halt): boolean =>
    progress !== undefined &&
    (tasks.some((task) => progress.started.has(task)) || !tasks.some((task) => progress.waiting.has(task)));
  const unseen = known.filter(({ topic }) => !found.has(topic));
  const standing = [...found.values(), ...unseen.filter((halt) => !isOver(halt))];
  const over = unseen.filter((halt) => halt.told && isOver(halt));
  const due = [...found.values()].filter(
    ({ told, topic, since }) => !told && (topic !== AWAY || now - since >= PATIENCE),
  );
  return { standing, due, over };
}

/** The same cause comes with other figures, paths and output at each try, so it is known by its first words. */
function topicOf(reason: string): string {
  // A setup command's output may say anything, and it has failed all the same.
  if (!reason.startsWith('SETUP_COMMAND') && MAY_PASS.test(reason)) return AWAY;
  const words = reason.replace(/^\w+ failed: /, '').split(/\s+/);
  return words
    .filter((word) => !/[\d/]/.test(word))
    .slice(0, TOPIC_WORDS)
    .join(' ');
}
