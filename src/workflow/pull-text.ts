import { closeFence } from '../text/blocks.ts';
import { withLineFeeds } from '../text/fences.ts';
import { head } from '../text/words.ts';
import { LONGEST_TITLE } from './task.ts';

/** Leaves room, within GitHub's limit, for the lines that ccloop adds. */
const LONGEST_BODY = 60_000;

export const PULL_PROPOSAL_FORMAT = `End your last message with the pull request that you propose, in exactly this form:

<pr-title>One line</pr-title>
<pr-body>
What changed and why, in Markdown
</pr-body>`;

/** The title and body that the agent proposed last. Either may be missing. */
export function readPullProposal(finalText: string): { title?: string; body?: string } {
  const text = withLineFeeds(finalText);
  const title = lastTagged(text, 'pr-title')?.split('\n')[0]?.trim();
  const body = lastTagged(text, 'pr-body');
  return {
    ...(title && { title: head(title, LONGEST_TITLE) }),
    ...(body && { body: closeFence(head(body, LONGEST_BODY)) }),
  };
}

/** What the agent said before its proposal. */
export function withoutPullProposal(finalText: string): string {
  const [before = ''] = withLineFeeds(finalText).split(/(?<!`)<pr-(?:title|body)>/i, 1);
  return before.trim();
}

function lastTagged(text: string, tag: string): string | undefined {
  const [, ...after] = text.split(new RegExp(`(?<!\`)<${tag}>`, 'i'));
  const inside = after
    .at(-1)
    ?.split(new RegExp(`(?<!\`)</?pr-(?:title|body)>|</${tag}>(?!\`)`, 'i'))[0]
    ?.trim();
  return inside && !PULL_PROPOSAL_FORMAT.split(/[<>\n]/).includes(inside) ? inside : undefined;
}
