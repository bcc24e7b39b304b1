import { findBlocks } from '../text/blocks.ts';
import { stretchesOf } from '../text/fences.ts';
import { KINDS, TASK_KINDS, type TaskKind } from '../workflow/task-kinds.ts';

export interface ListedFollowUp {
  /** The index of its line in the text. */
  line: number;
  number?: number;
  ticked: boolean;
  kind?: TaskKind;
  title: string;
  /** The lines indented below it. */
  body: string;
}

const HEADING =
  /^(?:#{1,6}|\*\*)[^\p{L}]{0,8}(?:\p{Script=Han}、)?(?:建议创建的?后续issues?|(?:suggested|proposed)follow-?upissues?)/u;
const ITEM =
  /^ ?(?:[-*+] +)?(?:(?<before>\d{1,3})[.、．)] *)?(?:\[(?<box>[ xX]?)\] *)?(?:(?<after>\d{1,3})(?:[、．)]|\.(?!\d)) *)?(?<rest>\S.*)/;
const TAG = /^[*`]{0,2}[[【]([^\]】]{1,24})[\]】](?!\()[*`]{0,2}/;

export function kindNamed(name: string): TaskKind | undefined {
  const bare = name.trim().toLowerCase().replace('ai-task:', '');
  return KINDS.find((kind) => kind === bare || TASK_KINDS[kind].aliases.includes(bare));
}

/** The visible list under a report's last follow-up heading, and the index of that heading's line. */
export function followUpList(text: string): { line: number; items: ListedFollowUp[] } | undefined {
  const lines = stretchesOf(text).flatMap(({ lines, fence }) => (fence ? lines.map(() => '') : lines));
  const heading = lines.findLastIndex((line) => HEADING.test(line.normalize('NFKC').toLowerCase().replace(/\s/g, '')));
  if (heading < 0) return undefined;

  const items: ListedFollowUp[] = [];
  const quotedInBlock = new Set(findBlocks(text, 'follow-ups').at(-1)?.split('"'));
  let isUnderSubheading = false;
  for (const [line, written] of lines.entries()) {
    if (line <= heading) continue;
    if (/^(?:#{1,2} |<!--)/.test(written)) break;
    // After the list, a numbered line under another heading is a source or a step, unless the block names it.
    isUnderSubheading ||= items.length > 0 && /^#|^\*\*[^*]+\*\*[:：]?\s*$/.test(written);
    const item = itemOn(line, written);
    const last = items.at(-1);
    if (item && (!isUnderSubheading || /\[[ xX]?\]/.test(written) || quotedInBlock.has(item.title))) items.push(item);
    else if (last && /^\s+\S/.test(written)) last.body += `${written.trim()}\n`;
  }
  return { line: heading, items };
}

function itemOn(line: number, written: string): ListedFollowUp | undefined {
  const { before, box, after = before, rest = '' } = ITEM.exec(written)?.groups ?? {};
  if (box === undefined && after === undefined) return undefined;
  const [tag = '', name = ''] = TAG.exec(rest) ?? [];
  const kind = kindNamed(name);
  const title = rest.slice(kind ? tag.length : 0).trim();
  if (/^(?:none|n\/a|无|暂无|)[.。]?$/i.test(title)) return undefined;
  return { line, number: after ? Number(after) : undefined, ticked: /x/i.test(box ?? ''), kind, title, body: '' };
}
