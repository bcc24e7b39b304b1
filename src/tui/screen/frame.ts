import type { Content, Layout, Slot } from './layout.tsx';
import { cut, fit, gap, type Line, type Span, widthOf } from './text.ts';

export interface Frame {
  rows: Line[];
  caret?: { x: number; y: number };
  /** The panes that a new log line leaves as they are. */
  still: Map<Slot, Patch[]>;
}

interface Patch {
  x: number;
  y: number;
  line: Line;
}

/** Fills every pane of the layout with what it has to show now, but for those known to be `still`. */
export function compose({ borders, slots }: Layout, height: number, still = new Map<Slot, Patch[]>()): Frame {
  const fill = (slot: Slot): Patch[] => {
    const content = slot.fill(slot);
    const patches = patchesOf(slot, content);
    if (!content.streams) still.set(slot, patches);
    return patches;
  };
  const patches = slots.flatMap((slot) => still.get(slot) ?? fill(slot)).sort((a, b) => a.x - b.x);
  const rows = Array.from({ length: height }, (_, y) =>
    patched(
      borders[y] ?? '',
      patches.filter((patch) => patch.y === y),
    ),
  );
  const y = rows.findIndex((row) => row.some(isCaret));
  const row = rows[y];
  return { rows, still, caret: row && { x: widthOf(row.slice(0, row.findIndex(isCaret))), y } };
}

function patchesOf({ x, y, width, height }: Slot, { lines, title, note }: Content): Patch[] {
  const patches = lines.slice(0, height).map((line, index) => ({ x, y: y + index, line: fit(line, width) }));
  const right = note?.length ? padded(cut(note, Math.floor(width * 0.6))) : [];
  if (title) patches.push({ x, y: y - 1, line: padded(cut(title, width - widthOf(right) - 3)) });
  if (right.length > 0) patches.push({ x: x + width - widthOf(right), y: y - 1, line: right });
  return patches;
}

/** Borders are one cell a character, so an index into them is a column. */
function patched(border: string, patches: Patch[]): Line {
  const between = (from: number, to: number): Span => {
    const text = border.slice(from, to).padEnd(to - from);
    return { text, width: text.length, style: { dim: true } };
  };
  const row: Span[] = [];
  let column = 0;
  for (const { x, line } of patches) {
    row.push(between(column, x), ...line);
    column = x + widthOf(line);
  }
  return [...row, between(column, border.length)];
}

const padded = (line: Line): Line => [gap(1), ...line, gap(1)];
const isCaret = (part: Span): boolean => part.style.caret === true;
