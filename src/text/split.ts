import { type Stretch, stretchesOf } from './fences.ts';

/**
 * Parts of at most `limit` characters, cut between paragraphs where possible. A code block or a hidden block that fits
 * in a part stays whole; a longer code block is closed and opened again.
 */
export function splitMarkdown(text: string, limit: number): string[] {
  if (text.length <= limit) return [text];
  const pieces = stretchesOf(text).flatMap((stretch) =>
    stretch.fence ? codePieces(stretch, limit) : paragraphs(stretch.lines).flatMap((lines) => pack(lines, limit)),
  );
  return pack(pieces, limit)
    .map((part) => part.replace(/^\n+/, '').trimEnd())
    .filter((part) => part !== '');
}

function codePieces({ lines, fence }: Stretch, limit: number): string[] {
  const [opening = '', ...rest] = lines;
  const closing = fence?.closed ? rest.pop() : fence?.marker;
  const room = limit - `${opening}\n\n${closing}`.length;
  if (lines.join('\n').length <= limit || room < 2) return pack(lines, limit);
  return pack(rest, room).map((code) => `${opening}\n${code}\n${closing}`);
}

function paragraphs(lines: string[]): string[][] {
  const found: string[][] = [[]];
  let hidden = false;
  for (const line of lines) {
    if (!hidden && line.trimStart().startsWith('<!--')) {
      hidden = true;
      found.push([]);
    }
    found.at(-1)?.push(line);
    if (hidden ? line.includes('-->') : line.trim() === '') {
      hidden = false;
      found.push([]);
    }
  }
  return found;
}

/** Joins neighbours with newlines for as long as they fit. */
function pack(pieces: string[], limit: number): string[] {
  const parts: string[] = [];
  for (const piece of pieces.flatMap((whole) => cut(whole, limit))) {
    const last = parts.at(-1);
    if (last !== undefined && last.length + 1 + piece.length <= limit) parts[parts.length - 1] = `${last}\n${piece}`;
    else parts.push(piece);
  }
  return parts;
}

function cut(line: string, limit: number): string[] {
  const pieces: string[] = [];
  let rest = line;
  while (rest.length > limit) {
    const room = rest.slice(0, limit).replace(/[\ud800-\udbff]$/, '');
    const pause = Math.max(room.lastIndexOf(' '), room.lastIndexOf('。')) + 1;
    const end = pause > limit / 2 ? pause : Math.max(room.length, 1);
    pieces.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...pieces, rest];
}
