import { hanging, type Line, type Style, span, wrap } from './text.ts';

/** Laying out more than this would hold up the keyboard. */
const LONGEST = 1_000_000;

/** Markdown as it was written, with its headings in bold and its lists in line. */
export function proseLines(text: string, width: number): Line[] {
  const lines = text
    .slice(0, LONGEST)
    .split('\n')
    .flatMap((line) => {
      const bullet = /^ {0,6}(?:[-*]|\d{1,3}\.) /.exec(line)?.[0] ?? '';
      return hanging([span(bullet)], line.slice(bullet.length), width, { bold: /^#{1,6} /.test(line) });
    });
  return [...lines, ...remainder(text, width)];
}

export function diffLines(text: string, width: number): Line[] {
  const lines: Line[] = [];
  let inHunk = false;
  for (const line of text.slice(0, LONGEST).trimEnd().split('\n')) {
    const file = /^diff --git a\/.+? b\/(.+)/.exec(line)?.[1];
    inHunk = !file && (inHunk || line.startsWith('@@'));
    if (file && lines.length > 0) lines.push([]);
    // The file's name says all that these do.
    if (!inHunk && /^(index|---|\+\+\+) /.test(line)) continue;
    for (const row of wrap(file ?? line, width, file ? { bold: true } : styleOf(line, inHunk))) lines.push(row);
  }
  return [...lines, ...remainder(text, width)];
}

function styleOf(line: string, inHunk: boolean): Style {
  if (!inHunk) return { dim: true };
  return { colour: ({ '+': 'green', '-': 'red', '@': 'cyan' } as const)[line.charAt(0)] };
}

function remainder(text: string, width: number): Line[] {
  return text.length > LONGEST ? wrap('\nThe console shows the first million characters.', width, { bold: true }) : [];
}
