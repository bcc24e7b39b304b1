import * as z from 'zod';
import { readFollowUps, tickedFollowUps } from '../../reports/follow-ups.ts';
import { readReport } from '../../reports/report.ts';
import { aroundBlocks, findBlocks, renderBlock, withoutBlocks } from '../../text/blocks.ts';
import { head } from '../../text/words.ts';
import type { History, TaskComment } from '../../workflow/history.ts';
import { type FollowUp, LONGEST_TITLE } from '../../workflow/task.ts';
import { type Entry, isChange } from './events.ts';
import { isOwnVoice, keyOf } from './posts.ts';
import type { Repository } from './repository.ts';
import { type Comment, isBot, User } from './shapes.ts';
import type { Thread } from './thread.ts';

const Reaction = z.object({ content: z.string(), user: User });

export interface PostedReport {
  entry: Entry;
  /** The comments that hold it and its follow-ups, in order. */
  comments: Comment[];
  markdown: string;
  followUps: FollowUp[];
}

export function latestReport(thread: Thread, generation: string[]): PostedReport | undefined {
  for (const entry of thread.entries.filter((one) => isChange(one) && generation.includes(one.round)).reverse()) {
    const agents = thread.comments.filter(({ id }) => id === entry.report_in);
    const parts = Array.from({ length: Math.min(entry.parts ?? 1, thread.posted.size) }, (_, index) =>
      thread.posted.get(index === 0 ? keyOf(entry.type, entry.op) : keyOf('part', entry.op, index + 1)),
    ).flatMap((comment) => comment ?? []);
    const text = parts.map(({ body }) => withoutBlocks(body, 'event', 'part')).join('\n\n');
    const report = agents[0]?.body ?? aroundBlocks(text, 'report')[1];
    if (report === undefined) continue;
    const followUps = readFollowUps(findBlocks(text, 'follow-ups').length > 0 ? text : report);
    return { entry, comments: [...agents, ...parts], markdown: withoutBlocks(report, 'follow-ups'), followUps };
  }
  return undefined;
}

/** A reaction changes neither its comment nor its issue, so it has to be polled: but only where a box is ticked. */
export async function proposalOf(
  repo: Repository,
  thread: Thread,
  report: PostedReport,
  said: TaskComment[],
): Promise<History['proposal']> {
  const { entry, comments, followUps: items } = report;
  if (items.length === 0) return undefined;
  const created = createdFrom(thread, report);
  const ticked = tickedFollowUps(comments.map(({ body }) => body).join('\n\n')).filter(
    (number) => number <= items.length,
  );
  const again = ticked.some((number) => !created.includes(number)) ? 'age' : undefined;
  const rockets: { user?: User }[] = [];
  for (const { id } of ticked.length > 0 ? comments : []) {
    const path = repo.client.paged(`${repo.path}/issues/comments/${id}/reactions`);
    const reactions = await repo.notes(thread.issue.number).reads.list(path, Reaction, { stamp: ticked.join(), again });
    rockets.push(...reactions.filter(({ content, user }) => content === 'rocket' && !isBot(user)));
  }
  const isApproved = (await repo.trust.among(rockets, thread.readAt)).length > 0;
  const reportId = entry.report_in ?? entry.commentId;
  const later = new Set(thread.comments.filter(({ id }) => id > reportId).map(({ id }) => `comment:${id}`));
  const replies = said.filter(({ id, byBot }) => !byBot && later.has(id)).map(({ id }) => id);
  return { id: String(entry.commentId), items, approved: isApproved ? ticked : [], created, replies };
}

export function createdFrom({ entries }: Thread, { entry }: PostedReport): number[] {
  return [
    ...new Set(
      entries.flatMap(({ created }) => (created?.proposal === String(entry.commentId) ? created.numbers : [])),
    ),
  ];
}

/** The comment of this run in which the agent posted the report itself, if there is one. */
export function postedByAgent({ comments, entries }: Thread, report: string, op: string): number | undefined {
  const recorded = entries.find((entry) => isChange(entry) && entry.op === op);
  if (recorded) return recorded.report_in;
  const claimId = entries.findLast(({ type }) => type === 'claim')?.commentId ?? 0;
  const squeezed = (text: string) => readReport(text).markdown.replace(/\s+/g, '');
  const sought = squeezed(report);
  return comments.find(({ id, body }) => id > claimId && !isOwnVoice(body) && squeezed(body).includes(sought))?.id;
}

/** The block must fit in one comment, so bodies are shortened until it does. */
export function followUpsBlock(followUps: FollowUp[], filter: (text: string) => string, limit: number): string {
  const items = followUps.map(({ title, kind, body }) => ({
    title: head(filter(title), LONGEST_TITLE),
    type: kind,
    body: filter(body),
  }));
  for (let room = limit; ; room = Math.floor(room / 2)) {
    const block = renderBlock(
      'follow-ups',
      items.map((item) => ({ ...item, body: head(item.body, room) })),
    );
    if (block.length <= limit || room < 4) return block;
  }
}
