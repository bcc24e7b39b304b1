import type { LogLine } from '../overview/rows.ts';
import type { History } from '../workflow/history.ts';

const QUOTED_LENGTH = 40;

/** Never a call that only reads comments: what it shows would be taken for the agent's own words. */
const POSTING = [
  /\bgh (?:issue|pr) (?:comment|review)\b/,
  /\/comments\b.*(?:\bbody=|\bbody\\?":|--input\b)/,
  /^mcp\S*(?:add|create|post|reply)\S*comment/i,
];

/** The tool calls in a run's log that may have posted a comment, each with the addresses that it answered. */
export function commentingIn(log: LogLine[]): string[] {
  return log.flatMap(({ kind, text }, at) => {
    if (kind !== 'tool' || !POSTING.some((form) => form.test(text))) return [];
    const next = log[at + 1];
    return [text, ...((next?.kind === 'output' && next.text.match(/#issuecomment-\d+/g)) || [])].join('\n');
  });
}

/**
 * The ids of the comments that the agent posted. Its login proves nothing, since the owner may share it and comment during
 * a run, so one of its calls must also quote the comment's first words or have been answered with its address.
 */
export function commentsOfAgent(commenting: string[], { comments, lease }: History, earlier: string[]): string[] {
  return comments
    .filter(({ id, author }) => author === lease?.login && !earlier.includes(id))
    .filter(({ id, text }) => {
      const address = new RegExp(`#issuecomment-${id.replace(/\D/g, '')}\\b`);
      const words = letters(text).slice(0, QUOTED_LENGTH);
      return commenting.some((call) => address.test(call) || (words.length >= 8 && letters(call).includes(words)));
    })
    .map(({ id }) => id);
}

/** Quoting for a shell or for JSON changes everything else. */
function letters(text: string): string {
  return text.replace(/\\n|[^\p{L}\p{N}]/gu, '');
}
