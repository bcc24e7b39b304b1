import type { Content, Fill } from '../screen/layout.tsx';
import { bold, dim, fit, gap, joined, type Line, span, widthOf, wrap } from '../screen/text.ts';
import { type ChoiceField, type Dialog, type Field, type Listing, TextField } from '../store/dialog.ts';
import { clamp } from '../store/scroll.ts';
import type { Store } from '../store/store.ts';
import { scrollNote } from './parts.ts';

const MOST_ROWS = 6;

export function dialogContent(store: Store): Fill {
  return ({ width, height }) => {
    const { dialog } = store;
    if (!dialog) return { lines: [] };
    if (dialog.kind === 'listing') return listingContent(dialog, width, height);
    const note = dialog.kind === 'confirm' ? [bold('y/N')] : undefined;
    return { title: [bold(dialog.title)], note, lines: aroundCaret(dialogLines(dialog, width), height) };
  };
}

function listingContent(listing: Listing, width: number, height: number): Content {
  const { title, scroll, yes } = listing;
  const all = dialogLines(listing, width);
  const lines = scroll.visible(all, height);
  const position = all.length > height ? [dim(scrollNote(scroll, all.length))] : [];
  const note = joined(
    [position, yes ? [bold('y/N')] : []].filter((part) => part.length > 0),
    dim(' · '),
  );
  return { title: [bold(title)], note, lines };
}

/** What is indented belongs to the line above, and keeps its indent when it wraps. */
function listingLines(text: string, width: number): Line[] {
  if (!text.startsWith(' ')) return wrap(text, width, { bold: true });
  return wrap(text.trimStart(), width - 5).map((line, row) => [gap(row === 0 ? 2 : 5), ...line]);
}

export function dialogLines(dialog: Dialog, width: number): Line[] {
  if (dialog.kind === 'listing') return dialog.lines.flatMap((text) => listingLines(text, width));
  if (dialog.kind === 'confirm') {
    return [...wrap(dialog.subject, width, { bold: true }).slice(0, 2), ...wrap(dialog.consequence, width)];
  }
  const labelWidth = Math.max(...dialog.fields.map(({ label }) => label.length)) + 2;
  const fields = dialog.fields.flatMap((field, index) => {
    const focused = index === dialog.focus;
    const label = fit([span(field.label, focused ? { bold: true, colour: 'cyan' } : { dim: true })], labelWidth);
    const lines = fieldLines(field, width - labelWidth, focused);
    return lines.map((line, row) => [...(row === 0 ? label : [gap(labelWidth)]), ...line]);
  });
  return [...(dialog.intro ? wrap(dialog.intro, width) : []), ...fields];
}

function fieldLines(field: Field, width: number, focused: boolean): Line[] {
  if (!(field instanceof TextField)) return [choiceLine(field, width, focused)];
  const caret = span('', { caret: focused });
  if (!field.value) return [[caret, dim(field.placeholder)]];
  // One cell is kept free, for the caret at the end of a full row.
  const before = wrap(field.before, width - 1);
  const start = before.pop() ?? [];
  const [rest = [], ...after] = field.after
    ? wrap(start.map(({ text }) => text).join('') + field.after, width - 1)
    : [];
  const typed = start[0]?.text.length ?? 0;
  const row = [...start, caret, ...rest.map(({ text }) => span(text.slice(typed)))];
  return aroundCaret([...before, row, ...after], MOST_ROWS);
}

function choiceLine({ choices, value }: ChoiceField, width: number, focused: boolean): Line {
  const chosen = span(value, { inverse: focused, caret: focused });
  const all = choices.flatMap((choice) => [choice === value ? chosen : dim(choice), gap(2)]);
  if (focused && widthOf(all) <= width) return all;
  return choices.length > 1 ? [dim('‹ '), chosen, dim(' ›')] : [chosen];
}

function aroundCaret(lines: Line[], height: number): Line[] {
  const caret = lines.findIndex((line) => line.some(({ style }) => style.caret));
  const top = clamp(caret - height + 2, 0, lines.length - height);
  return lines.slice(top, top + height);
}
