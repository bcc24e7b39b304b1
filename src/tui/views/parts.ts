// Small pieces that several views share.

import { clockTime } from '../../text/time.ts';
import type { TaskState } from '../../workflow/task.ts';
import { type Colour, dim, hanging, type Line, type Style, span } from '../screen/text.ts';
import type { Scroll } from '../store/scroll.ts';
import type { Store } from '../store/store.ts';

/** Everything about one row: the side pane shows its start, and Enter shows all of it. */
export interface Details {
  title: string;
  lines: readonly Line[];
}
export type Describe = (store: Store, width: number) => Details | undefined;

export const STATE_COLOURS: Record<TaskState, Colour | undefined> = {
  question: 'magenta',
  stuck: 'red',
  review: 'magenta',
  running: 'green',
  verifying: 'cyan',
  paused: 'yellow',
  blocked: 'yellow',
  todo: undefined,
};

export function ago({ clock }: Store, time: string): string {
  return clock.since(Date.parse(time));
}

export function until({ clock }: Store, time: string): string {
  return clock.until(Date.parse(time));
}

/** 14:05 today, and 12-24 14:05 on another day. */
export function timeOfDay(store: Store, time: string): string {
  return clockTime(Date.parse(time), store.clock.now).replace(/^\d{4}-/, '');
}

export function dotted(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ');
}

/** Labels in one column and values in the next. Those with no value are left out. */
export function facts(width: number, entries: [label: string, value: string | undefined, style?: Style][]): Line[] {
  const given = entries.filter(([, value]) => value);
  const labelWidth = Math.max(0, ...given.map(([label]) => label.length)) + 2;
  return given.flatMap(([label, value = '', style]) => hanging([dim(label.padEnd(labelWidth))], value, width, style));
}

export function scrollNote({ top, page }: Scroll, total: number): string {
  return `${top + 1}-${Math.min(total, top + page)} of ${total} · j k scroll`;
}

export function section(title: string, lines: readonly Line[]): Line[] {
  return lines.length > 0 ? [[], [span(title, { bold: true })], ...lines] : [];
}
