import { closeFence, withoutBlocks } from '../text/blocks.ts';
import { closes, fenceOpenedBy, stretchesOf, withLineFeeds } from '../text/fences.ts';
import type { FollowUp } from '../workflow/task.ts';
import { readFollowUps, withFollowUpList } from './follow-ups.ts';
import { fixDiagrams } from './mermaid/diagrams.ts';
import { missingFrom } from './quality.ts';

export interface Report {
  /** Ready to post, and without its hidden block. */
  markdown: string;
  followUps: FollowUp[];
  /** What the quality check misses, each as a phrase. Empty for a good report. */
  missing: string[];
}

/** As long as "Here is the report:" or "Let me know if you need more" gets. */
const LONGEST_ASIDE = 200;

export function readReport(text: string): Report {
  const whole = unwrapped(withLineFeeds(text).trim());
  const followUps = readFollowUps(whole);
  const visible = closeFence(withoutBlocks(whole, 'follow-ups'));
  return { markdown: fixDiagrams(withFollowUpList(visible, followUps)), followUps, missing: missingFrom(visible) };
}

/** Agents nest ``` inside ```markdown, so the wrapper ends at the last fence and not, as Markdown has it, the first. */
function unwrapped(text: string): string {
  const lines = text.split('\n');
  const first = lines.findIndex((line) => fenceOpenedBy(line));
  const fence = fenceOpenedBy(lines[first] ?? '');
  if (!fence || !['markdown', 'md', 'gfm'].includes(fence.language) || !isAside(lines.slice(0, first))) return text;

  const last = lines.findLastIndex((line) => closes(line, fence.marker));
  const isWrapper = (end: number) => isBalanced(lines.slice(first + 1, end)) && isAside(lines.slice(end + 1));
  const mayBeUnclosed = !closes(lines.slice(first + 1).find(fenceOpenedBy) ?? '', fence.marker);
  const end = (mayBeUnclosed ? [last, lines.length] : [last]).find((at) => at > first && isWrapper(at));
  if (end === undefined) return text;
  return lines
    .map((line, at) => (at === first || at === end ? '' : line))
    .join('\n')
    .trim();
}

function isAside(lines: string[]): boolean {
  const visible = withoutBlocks(lines.join('\n'), 'follow-ups');
  return visible.length <= LONGEST_ASIDE && !/^#/m.test(visible);
}

function isBalanced(lines: string[]): boolean {
  return stretchesOf(lines.join('\n')).every(({ fence }) => !fence || fence.closed);
}
