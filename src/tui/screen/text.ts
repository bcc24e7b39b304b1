// All text on its way to the screen is cleaned and measured here, and nowhere else.
import { eastAsianWidth } from 'get-east-asian-width';
import { plainText } from '../../text/terminal-text.ts';

export type Colour = 'red' | 'green' | 'yellow' | 'blue' | 'magenta' | 'cyan';

export interface Style {
  colour?: Colour;
  bold?: boolean;
  dim?: boolean;
  inverse?: boolean;
  underline?: boolean;
  /** The terminal's own cursor stands at the start of this span, which is where input methods open their window. */
  caret?: boolean;
}

export interface Span {
  readonly text: string;
  readonly width: number;
  readonly style: Style;
}
export type Line = readonly Span[];

const ASCII = /^[ -~]*$/;
/** Terminals disagree on the width of joiners, variation selectors and skin tones; direction marks reorder a row. */
const UNRELIABLE = /[\p{Cf}\p{Cs}\p{Variation_Selector}\p{Emoji_Modifier}\p{Zl}\p{Zp}]|\u20e3/gu;
const ACCENTS = /[\p{Mn}\p{Me}\u1160-\u11ff]/gu;
/** What is left of a grapheme once it is cleaned: a flag, or a character and its accents. */
const GRAPHEME = new RegExp(`\\p{RI}{2}|.${ACCENTS.source}*`, 'gsu');

/** One line's worth of any text, safe to draw. */
export function span(raw: string, style: Style = {}): Span {
  const text = ASCII.test(raw)
    ? raw
    : plainText(raw).replaceAll('\t', '    ').replaceAll('\n', ' ').replace(UNRELIABLE, '');
  return { text, width: cells(text), style };
}

export const dim = (text: string): Span => span(text, { dim: true });
export const bold = (text: string): Span => span(text, { bold: true });
export const tinted = (text: string, colour?: Colour): Span => span(text, { colour });

export function gap(width: number): Span {
  const text = ' '.repeat(Math.max(0, width));
  return { text, width: text.length, style: {} };
}

export function widthOf(line: Line): number {
  return line.reduce((sum, part) => sum + part.width, 0);
}

/** The line in at most `width` cells, marked where it was cut. */
export function cut(line: Line, width: number): Line {
  if (widthOf(line) <= width) return line;
  const kept: Span[] = [];
  let available = width - 1;
  for (const part of line) {
    if (part.width > available)
      return available < 0 ? [] : [...kept, span(`${prefix(part.text, available)}…`, part.style)];
    kept.push(part);
    available -= part.width;
  }
  return kept;
}

/** The line in exactly `width` cells. */
export function fit(line: Line, width: number, align: 'left' | 'right' = 'left'): Line {
  const kept = cut(line, width);
  const padding = gap(width - widthOf(kept));
  return align === 'left' ? [...kept, padding] : [padding, ...kept];
}

/** One line with `right` against its far end. `left` gives way. */
export function spread(left: Line, right: Line, width: number): Line {
  return [...fit(left, width - widthOf(right)), ...right];
}

export function joined(parts: readonly Line[], separator: Span): Line {
  return parts.flatMap((part, index) => (index === 0 ? part : [separator, ...part]));
}

/** Text of any number of lines, broken at spaces where there are any. Nothing is dropped. */
export function wrap(raw: string, width: number, style: Style = {}): Line[] {
  const lines: Line[] = [];
  for (const paragraph of raw.split('\n')) {
    let rest = span(paragraph).text;
    do {
      let row = prefix(rest, Math.max(2, width));
      const space = row.lastIndexOf(' ');
      if (row.length < rest.length && space > row.length / 2) row = row.slice(0, space + 1);
      lines.push([{ text: row, width: cells(row), style }]);
      rest = rest.slice(row.length);
    } while (rest);
  }
  return lines;
}

/** `label`, and beside it the text, wrapped so that it stays in its own column. */
export function hanging(label: Line, text: string, width: number, style?: Style): Line[] {
  const indent = gap(widthOf(label));
  return wrap(text, width - indent.width, style).map((line, index) => [...(index === 0 ? label : [indent]), ...line]);
}

export function highlighted(line: Line, pattern: RegExp): Line {
  return line.flatMap(({ text, style }) =>
    text.split(pattern).map((piece, index) => span(piece, index % 2 ? { inverse: true, bold: true } : style)),
  );
}

function prefix(text: string, width: number): string {
  if (ASCII.test(text.slice(0, width + 1))) return text.slice(0, width);
  let end = 0;
  let available = width;
  for (const [grapheme] of text.matchAll(GRAPHEME)) {
    available -= cells(grapheme);
    if (available < 0) break;
    end += grapheme.length;
  }
  return text.slice(0, end);
}

/** Each half of a flag counts as one cell. */
function cells(text: string): number {
  if (ASCII.test(text)) return text.length;
  let sum = 0;
  for (const character of text.replace(ACCENTS, '')) sum += eastAsianWidth(character.codePointAt(0) ?? 0);
  return sum;
}
