import * as z from 'zod';
import { blockValue, findBlocks } from '../text/blocks.ts';
import { withLineFeeds } from '../text/fences.ts';
import { head } from '../text/words.ts';
import { type FollowUp, LONGEST_TITLE } from '../workflow/task.ts';
import { DEFAULT_KIND } from '../workflow/task-kinds.ts';
import { followUpList, kindNamed, type ListedFollowUp } from './follow-up-list.ts';

const Hidden = z.array(
  z.object({
    title: z.string().trim().min(1),
    type: z.string().nullish(),
    kind: z.string().nullish(),
    body: z.string().nullish(),
  }),
);

/**
 * The follow-up issues that a report suggests. People confirm by the numbers that they see, so where the hidden block
 * is broken, or disagrees with the visible list in length or order, the list decides.
 */
export function readFollowUps(text: string): FollowUp[] {
  const report = withLineFeeds(text);
  const listed = followUpList(report)?.items ?? [];
  const { data = [] } = Hidden.safeParse(blockValue(findBlocks(report, 'follow-ups').at(-1) ?? ''));
  const hidden = data.map(({ title, type, kind, body }) => ({ title, kind: kindNamed(type ?? kind ?? ''), body }));
  if (listed.length === 0) return hidden.map(followUp);

  const byTitle = new Map(hidden.map((item) => [item.title, item]));
  const inStep =
    hidden.length === listed.length &&
    listed.every(({ title }, index) => !byTitle.has(title) || hidden[index]?.title === title);
  return listed.map((item, index) => {
    const { title, kind, body } = (inStep ? hidden[index] : byTitle.get(item.title)) ?? item;
    return followUp({ title, kind: kind ?? item.kind, body: body ?? item.body });
  });
}

/** The numbers of the ticked boxes in a posted report, or in the last part of one that was split. */
export function tickedFollowUps(commentBody: string): number[] {
  const body = withLineFeeds(commentBody);
  const items = followUpList(body)?.items ?? followUpList(`## Suggested follow-up issues\n${body}`)?.items ?? [];
  const numbers = items.flatMap(({ ticked, number }, index) => (ticked ? [number ?? index + 1] : []));
  return [...new Set(numbers)].sort((a, b) => a - b);
}

/** The report with each follow-up as an unticked box, numbered in order: only a person may tick one. */
export function withFollowUpList(markdown: string, followUps: FollowUp[]): string {
  if (followUps.length === 0) return markdown;
  const listed = followUpList(markdown)?.items ?? [];
  const boxes = followUps.map(({ title, kind }, index) => {
    const tag = kind === DEFAULT_KIND && !listed[index]?.kind ? '' : `[${kind}] `;
    return `- [ ] ${index + 1}. ${tag}${listed[index]?.title ?? title}`;
  });
  if (listed.length === 0) {
    const heading = /\p{Script=Han}/u.test(boxes.join('')) ? '建议创建的后续 Issue' : 'Suggested follow-up issues';
    return [markdown, '', `## ${heading}`, '', ...boxes].join('\n').trimStart();
  }
  const boxAt = new Map(listed.map(({ line }, index) => [line, boxes[index]]));
  return markdown
    .split('\n')
    .map((line, at) => boxAt.get(at) ?? line)
    .join('\n');
}

export function withoutFollowUpList(markdown: string): string {
  const list = followUpList(markdown);
  if (!list) return markdown;
  const lines = markdown.split('\n');
  const last = list.items.at(-1)?.line ?? list.line;
  const next = lines.findIndex((line, at) => at > last && /^\S/.test(line));
  return [...lines.slice(0, list.line), ...(next < 0 ? [] : lines.slice(next))].join('\n').trim();
}

function followUp({ title, kind, body }: Pick<ListedFollowUp, 'title' | 'kind'> & { body?: string | null }): FollowUp {
  return {
    title: head(title.replace(/\s+/g, ' '), LONGEST_TITLE),
    kind: kind ?? DEFAULT_KIND,
    body: body?.trim() ?? '',
  };
}
