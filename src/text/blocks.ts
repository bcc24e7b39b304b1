import { closes, fenceOpenedBy } from './fences.ts';

interface Block {
  raw: string;
  start: number;
  end: number;
}

const QUOTATION = /^[ \t]*>/;
const TICKS_OR_OPENER = /`+|<!--[ \t]*(?=ccloop[ \t]*[:：]|\r?$)/gim;
const NAME = /\s*ccloop[ \t]*[:：][ \t]*([a-z]+(?:-[a-z]+)?)/iy;
const END_OF_LIST_OR_NEXT_BLOCK = /\}\s{0,20}\]\s{0,20}-->|<!--\s*ccloop/i;

/** The raw JSON of each `<!-- ccloop:NAME … -->`. One inside code or a quotation is an example, and is left out. */
export function findBlocks(text: string, name: string): string[] {
  return scan(text, name).blocks.map((block) => block.raw);
}

/** Escapes whatever could end the HTML comment early, or mention somebody. JSON reads it back unchanged. */
export function renderBlock(name: string, value: unknown): string {
  const json = JSON.stringify(value).replace(/[<>@]/g, (sign) => `\\u00${sign.charCodeAt(0).toString(16)}`);
  return `<!-- ccloop:${name} ${json} -->`;
}

/** The text before, between and after the blocks of this name. */
export function aroundBlocks(text: string, name: string): string[] {
  const { blocks } = scan(text, name);
  return [...blocks, { start: text.length }].map(({ start }, index) => text.slice(blocks[index - 1]?.end ?? 0, start));
}

export function withoutBlocks(text: string, ...names: string[]): string {
  return names.reduce((rest, name) => aroundBlocks(rest, name).join(''), text).trim();
}

/** Closes a code fence that the text leaves open, which would turn a block after it into an example. */
export function closeFence(text: string): string {
  const { fence } = scan(text, '');
  return fence ? `${text}\n${fence}` : text;
}

/** The value of a block, or nothing if it is not JSON. */
export function blockValue(raw: string): unknown {
  try {
    return JSON.parse(raw);
  } catch {
    return undefined;
  }
}

function scan(text: string, name: string): { blocks: Block[]; fence?: string } {
  const blocks: Block[] = [];
  let fence: string | undefined;
  for (let at = 0; at < text.length; ) {
    const line = text.slice(at, after(text, '\n', at));
    const opened = fence ? undefined : fenceOpenedBy(line);
    let reached = at;
    if (fence) {
      if (closes(line, fence)) fence = undefined;
    } else if (opened) {
      fence = opened.marker;
    } else if (!QUOTATION.test(line)) {
      for (const opener of openersIn(line)) {
        const start = at + opener;
        NAME.lastIndex = start + '<!--'.length;
        const found = start < reached ? undefined : NAME.exec(text)?.[1];
        if (found === undefined) continue;
        reached = endOfBlock(text, NAME.lastIndex);
        const raw = text.slice(NAME.lastIndex, reached).replace(/-->$/, '').trim();
        if (found.toLowerCase() === name) blocks.push({ raw, start, end: reached });
      }
    }
    at = Math.max(at + line.length, reached);
  }
  return { blocks, fence };
}

/** An agent may write an arrow inside a list's strings, so the end of the list counts before the first arrow does. */
function endOfBlock(text: string, from: number): number {
  const first = after(text, '-->', from);
  if (blockValue(text.slice(from, first - '-->'.length))) return first;
  const found = END_OF_LIST_OR_NEXT_BLOCK.exec(text.slice(from));
  return found?.[0].startsWith('}') ? from + found.index + found[0].length : first;
}

/** Where blocks may start in a line, outside its code spans. */
function openersIn(line: string): number[] {
  if (!line.includes('<!--')) return [];
  const tokens = [...line.matchAll(TICKS_OR_OPENER)];
  const lastAt = new Map(tokens.map((token) => [token[0], token.index]));
  const openers: number[] = [];
  let span: string | undefined;
  for (const { 0: token, index } of tokens) {
    if (span) span = token === span ? undefined : span;
    else if (token.startsWith('<')) openers.push(index);
    else if (lastAt.get(token) !== index) span = token;
  }
  return openers;
}

function after(text: string, sought: string, from: number): number {
  const index = text.indexOf(sought, from);
  return index < 0 ? text.length : index + sought.length;
}
