// The shape of ccloop's own comments, written and read.
import * as z from 'zod';
import { blockValue, closeFence, findBlocks, renderBlock } from '../../text/blocks.ts';
import { splitMarkdown } from '../../text/split.ts';
import { head } from '../../text/words.ts';
import { readEvent, type TaskEvent } from './events.ts';

/** GitHub takes 65,536 characters. The rest is room for the sentence and the markers. */
export const BODY_LIMIT = 64_000;
const LONGEST_SUMMARY = 500;

/** Marks a further part of a long comment, the operator's reply, a new issue, or ccloop's comment on a pull request. */
const MARKERS = ['part', 'reply', 'created', 'answer'] as const;
export type Marker = (typeof MARKERS)[number];
const Marked = z.object({ op: z.string(), part: z.number().optional(), work_key: z.string().optional() });

/** A comment to be posted once. The key is found again in what was posted. */
export interface Post {
  key: string;
  body: string;
}

/** The block comes before the text, where nothing that the text leaves open can hide it. */
export function eventPosts(event: TaskEvent & { op: string }, summary: string, text = ''): Post[] {
  const sentence = head(summary.replace(/\s+/g, ' ').trim(), LONGEST_SUMMARY).replace(/^(?=```|~~~)/, '\\');
  const [first = '', ...rest] = splitMarkdown(
    text,
    Math.max(BODY_LIMIT / 4, BODY_LIMIT - renderBlock('event', event).length),
  );
  const block = renderBlock('event', { v: 1, ...event, parts: rest.length > 0 ? rest.length + 1 : undefined });
  const later = rest.map((part, index) => {
    const marker = renderBlock('part', { op: event.op, part: index + 2 });
    return { key: keyOf('part', event.op, index + 2), body: `${marker}\n\n${part}` };
  });
  return [{ key: keyOf(event.type, event.op), body: `${sentence}\n\n${block}\n\n${first}`.trimEnd() }, ...later];
}

export function markedPost(marker: Marker, op: string, text: string, workKey?: string): Post {
  return {
    key: keyOf(marker, op),
    body: `${closeFence(head(text, BODY_LIMIT))}\n\n${renderBlock(marker, { op, work_key: workKey })}`,
  };
}

/** Of an issue that `ccloop add --key` created. */
export function workKeyIn(body: string): string | undefined {
  return Marked.safeParse(blockValue(findBlocks(body, 'created')[0] ?? '')).data?.work_key;
}

export function answerPosts(op: string, text: string): Post[] {
  return splitMarkdown(text, BODY_LIMIT).map((words, index) => {
    const part = index + 1;
    return { key: keyOf('answer', op, part), body: `${renderBlock('answer', { op, part })}\n\n${words}` };
  });
}

export function keyOf(kind: TaskEvent['type'] | Marker, op: string, part?: number): string {
  return `${kind} ${op}${part ? ` ${part}` : ''}`;
}

/** The key of a comment or an issue that ccloop posted. */
export function keyIn(body: string, event = readEvent(body)): string | undefined {
  if (event) return keyOf(event.type, event.op ?? '');
  for (const marker of MARKERS) {
    const [raw] = findBlocks(body, marker);
    const marked = raw === undefined ? undefined : Marked.safeParse(blockValue(raw)).data;
    if (marked) return keyOf(marker, marked.op, marked.part);
  }
  return undefined;
}

/** Whether ccloop wrote this in its own voice, in a form that this version can read or not. */
export function isOwnVoice(body: string): boolean {
  return ['event', 'part', 'answer'].some((name) => findBlocks(body, name).length > 0) || readEvent(body) !== undefined;
}
