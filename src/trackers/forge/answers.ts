import { closeFence } from '../../text/blocks.ts';
import { folded, paragraphs } from '../../text/words.ts';
import { feedbackOf } from '../../workflow/feedback.ts';
import type { TaskComment } from '../../workflow/history.ts';
import type { LastWords } from '../tracker.ts';
import { historyOf } from './history.ts';
import { type PullPlace, postOnPull } from './pull-comments.ts';
import type { Repository } from './repository.ts';
import { InlineComment } from './shapes.ts';
import type { Thread } from './thread.ts';

/** Each reply notifies people and counts toward the forge's limit on new content. Further threads share one comment. */
const MOST_THREADS = 10;

/**
 * Posts the answer on the pull request, wherever it was asked for there, and returns what the issue's own comment should
 * say of it. It comes before that comment, which marks the questions as answered.
 */
export async function placeAnswer(
  repo: Repository,
  thread: Thread,
  op: string,
  { answer, answered = [] }: LastWords,
): Promise<string | undefined> {
  if (!answer) return undefined;
  const text = closeFence(repo.filter(answer));
  if (!thread.entries.some(({ pull }) => pull)) return text;

  const history = await historyOf(repo, thread.issue);
  // A repeat must find the same questions, and so give the issue's comment the same parts.
  const others = thread.entries.filter((entry) => entry.op !== op).flatMap((entry) => entry.answered ?? []);
  const questions = feedbackOf({ ...history, answered: others }, false).filter(({ id }) => answered.includes(id));
  const onIssue = new Set(thread.comments.map(({ id }) => `comment:${id}`));
  const onPull = questions.filter(({ id, source }) => source !== 'findings' && !onIssue.has(id));
  if (!history.pull || onPull.length === 0) return text;

  const { number } = thread.issue;
  const links: (string | undefined)[] = [];
  for (const place of placesOf(repo, number, history.pull.number, onPull)) {
    const words = links.length === 0 ? text : folded('One answer covers this and other comments', text);
    links.push(await postOnPull(repo, number, place, op, words));
  }
  const link = links.find(Boolean);
  const isOwedHere = onPull.length < questions.length || links.includes(undefined);
  return paragraphs(isOwedHere ? text : '', link && `Answered on the pull request: ${link}`);
}

/** The forge takes a reply only to the first comment of a thread. */
function placesOf(repo: Repository, issue: number, pull: number, questions: TaskComment[]): PullPlace[] {
  if (!repo.forge.repliesInThreads) return [{ pull }];
  const asked = repo.forge
    .inlinePaths(repo, pull, [])
    .flatMap((path) => repo.notes(issue).reads.remembered(path, InlineComment))
    .filter((comment) => questions.some(({ id }) => id === `inline:${comment.id}`));
  const threads = [...new Set(asked.map((comment) => comment.in_reply_to_id ?? comment.id))];
  const needsConversation = asked.length < questions.length || threads.length > MOST_THREADS;
  return [
    ...(needsConversation ? [{ pull }] : []),
    ...threads.slice(0, MOST_THREADS).map((thread) => ({ pull, thread })),
  ];
}
