import { type Line, type Style, wrap } from './text.ts';

/** Laying out more than this would hold up the keyboard. */
const LONGEST = 1_000_000;

export function proseLines(text: string, width: number): Line[] {
  return [...wrap(text.slice(0, LONGEST), width), ...remainder(text, width)];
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
