// One look at all instances: what needs a person, what is ready, what is not yet, and what it cost.
import { clockTime, HOUR, isoTime } from '../text/time.ts';
import { counted, dollars, head, paragraphs } from '../text/words.ts';
import { type Cost, totalCost } from '../workflow/agent-result.ts';
import { GROUP_OF_STATE } from './row-status.ts';
import { rowText } from './row-text.ts';
import type { AccountRow, Group, InstanceRow, RunRow, TaskRow } from './rows.ts';
import { byUrgency, compareText } from './task-rows.ts';

export const USUAL_PERIOD = 12 * HOUR;
const LONGEST_TITLE = 60;
const LONGEST_LINE = 300;

export interface Rows {
  instances: InstanceRow[];
  accounts: AccountRow[];
  tasks: TaskRow[];
}

/** A task, or with no `id` an instance or an account. */
export interface DigestItem extends Partial<Pick<TaskRow, 'instance' | 'id' | 'ref' | 'url' | 'delivery'>> {
  title: string;
  line: string;
}

export interface Digest {
  since: string;
  needsYou: DigestItem[];
  /** In merge order, one instance after another. */
  ready: DigestItem[];
  underWay: DigestItem[];
  waiting: DigestItem[];
  cost: Cost & { runs: number; byAccount: (Cost & { name: string; runs: number })[] };
}

/** Open work is listed however old it is. `since` chooses the runs whose cost is added up. */
export function digestOf({ instances, accounts, tasks }: Rows, runs: RunRow[], since: number): Digest {
  const all = [...tasks, ...instances.flatMap(({ accepted = [] }) => accepted)].sort(byUrgency);
  const among = (group: Group): TaskRow[] => all.filter((task) => groupOf(task) === group);
  const recent = runs.filter(({ endedAt }) => !endedAt || Date.parse(endedAt) >= since);
  const names = [...new Set(recent.flatMap(({ account }) => account ?? []))].sort();
  const costOf = (some: RunRow[]) => ({ runs: some.length, ...totalCost(some) });
  return {
    since: isoTime(since),
    needsYou: [
      ...instances.flatMap(troubleOf),
      ...accounts.flatMap(troubleOfAccount),
      ...among('needs-you').map(itemOf),
    ],
    ready: among('ready').sort(inMergeOrder).map(itemOf),
    underWay: among('under-way').map(itemOf),
    waiting: among('waiting').map(itemOf),
    cost: {
      ...costOf(recent),
      byAccount: names.map((name) => ({ name, ...costOf(recent.filter(({ account }) => account === name)) })),
    },
  };
}

export function groupOf({ group, state }: TaskRow): Group {
  return group ?? GROUP_OF_STATE[state];
}

export function inMergeOrder(a: TaskRow, b: TaskRow): number {
  return compareText(a.instance, b.instance) || (a.delivery?.order ?? 0) - (b.delivery?.order ?? 0);
}

/** Each list is cut after `most` items. */
export function digestText(
  { needsYou, ready, underWay, waiting, cost, since }: Digest,
  now: number,
  most = Number.POSITIVE_INFINITY,
): string {
  const section = (heading: string, items: DigestItem[], footer?: string): string | undefined => {
    if (items.length === 0) return undefined;
    const rest = items.length > most ? `  and ${items.length - most} more` : '';
    return [`${heading} (${items.length})`, ...items.slice(0, most).map(lineOf), rest, footer]
      .filter(Boolean)
      .join('\n');
  };
  const isTried = ready.every(({ delivery }) => delivery?.tried);
  const howToMerge = `  ${isTried ? 'They went through a trial merge in this order.' : 'Some await their trial merge.'} Merge them with: ccloop merge --all`;
  const amount = (part: Digest['cost'] | Digest['cost']['byAccount'][number]): string =>
    `${dollars(part.costUsd, part.estimatedUsd)} in ${counted(part.runs, 'run')}`;
  return paragraphs(
    section('Needs you', needsYou) ?? 'Nothing needs you.',
    section('Ready to merge', ready, howToMerge) ?? 'Nothing is ready to merge.',
    section('Under way', underWay),
    section('Waiting', waiting),
    [
      `Cost since ${clockTime(Date.parse(since), now)}: ${amount(cost)}`,
      ...cost.byAccount.map((part) => `  ${part.name}: ${amount(part)}`),
    ].join('\n'),
  );
}

function lineOf({ instance, ref, title, line }: DigestItem): string {
  const name = ref ? `${instance} ${ref} ${head(title, LONGEST_TITLE)}` : title;
  return `  ${`${name}: ${head(line, LONGEST_LINE)}`.replace(/\s+/g, ' ')}`;
}

function itemOf(task: TaskRow): DigestItem {
  const { instance, id, ref, title, url, pull, delivery } = task;
  return { instance, id, ref, title, url: pull?.url ?? url, line: rowText(task), delivery };
}

function troubleOf({ name, health, reason, configError }: InstanceRow): DigestItem[] {
  const line = health === 'failing' || health === 'held' ? reason : configError;
  return line ? [{ instance: name, title: name, line }] : [];
}

function troubleOfAccount({ name, state, reason }: AccountRow): DigestItem[] {
  return state === 'parked' || state === 'unreachable'
    ? [{ title: `account ${name}`, line: `${state}: ${reason ?? ''}` }]
    : [];
}
