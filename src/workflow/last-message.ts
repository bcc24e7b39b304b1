// The tags that an agent may end a code task with.
import { closeFence } from '../text/blocks.ts';
import { withLineFeeds } from '../text/fences.ts';
import { head, paragraphs } from '../text/words.ts';
import type { PullProposal } from './local-state.ts';
import { LONGEST_TITLE } from './task.ts';

/** Leaves room, within GitHub's limit, for the lines that ccloop adds. */
const LONGEST_BODY = 55_000;

export const LAST_MESSAGE_FORMAT = `End your last message with the pull request that you propose, in exactly this form:

<pr-title>One line</pr-title>
<pr-body>
What changed and why, in Markdown
</pr-body>

If the task needs no change, commit nothing and end with this instead:

<no-change>Why not</no-change>`;

/** A tag's text ends where it is closed or the next one opens. In backquotes a tag is only being mentioned. */
const TAGGED =
  /(?<!`)<(pr-title|pr-body|no-change)>([\s\S]*?)(?:<\/\1>(?!`)|(?<!`)<\/(?:pr-title|pr-body|no-change)>|(?<!`)(?=<(?:pr-title|pr-body|no-change)>)|$)/gi;

export interface LastMessage {
  /** The title and body that it proposed last. Either may be missing. */
  proposal: PullProposal;
  /** Why the task needs no change. */
  noChange?: string;
  /** All that it said besides the proposal. */
  words: string;
}

export function readLastMessage(finalText: string): LastMessage {
  const tagged = new Map<string, string>();
  const rest = withLineFeeds(finalText).replace(TAGGED, (_, tag: string, inside: string) => {
    const text = LAST_MESSAGE_FORMAT.split(/[<>\n]/).includes(inside.trim()) ? '' : inside.trim();
    tagged.set(tag.toLowerCase(), text);
    return tag.toLowerCase() === 'no-change' ? `\0${text}\0` : '\0';
  });
  const title = tagged.get('pr-title')?.split('\n')[0]?.trim();
  const body = tagged.get('pr-body');
  return {
    proposal: {
      ...(title && { title: head(title, LONGEST_TITLE) }),
      ...(body && { body: closeFence(head(body, LONGEST_BODY)) }),
    },
    noChange: tagged.get('no-change') || undefined,
    words: paragraphs(
      ...rest
        .split('\0')
        .map((part) => part.trim())
        .filter((part) => !/^`{3,}\w*$/.test(part)),
    ),
  };
}
