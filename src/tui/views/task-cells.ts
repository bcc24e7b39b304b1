// What a task's row says, in the issues and in the digest.
import { startText } from '../../forecast/text.ts';
import { rowText } from '../../overview/row-text.ts';
import type { DeliveryRow, TaskRow } from '../../overview/rows.ts';
import { type Colour, dim, gap, joined, type Line, type Span, span, tinted, widthOf } from '../screen/text.ts';
import { keyOf, stateWord } from '../store/overview.ts';
import type { Store } from '../store/store.ts';
import { STATE_COLOURS } from './parts.ts';

const COLOURS = { ...STATE_COLOURS, ready: 'blue', conflict: 'red', merged: undefined } as const;

const good = (word: string): Span => tinted(`✓${word}`, 'green');
const bad = (word: string): Span => tinted(`✗${word}`, 'red');
const open = (word: string): Span => tinted(`?${word}`, 'yellow');

const TESTS = { passed: good('tests'), 'base-fails': open('tests'), 'not-run': dim('untested') };
const CHECKS = { passing: good('CI'), failing: bad('CI'), pending: open('CI'), none: undefined, unreadable: undefined };
const REVIEWS = {
  approved: good('approved'),
  'changes-requested': bad('review'),
  passed: good('review'),
  unverified: open('review'),
};

export function colourOf(task: TaskRow): Colour | undefined {
  return COLOURS[stateWord(task)];
}

export function stateCell(task: TaskRow): Span {
  return span(stateWord(task), { colour: colourOf(task), dim: task.delivery?.merged });
}

/** What the work is, if it is ready or merged. Else why it is not, and then what it is. With a `factsWidth`, summaries line up. */
export function whyCell(store: Store, task: TaskRow, factsWidth = 0): Line {
  const doing = store.pending.get(keyOf(task));
  if (doing) return [tinted(`${doing.split(' ')[0]?.toLowerCase()}…`, 'cyan')];
  const { delivery, group, pull, reason, cause, title } = task;
  const facts = delivery ? factsOf(delivery) : [];
  if (group === 'ready' || delivery?.merged) {
    return [
      ...facts,
      ...(delivery?.headline && delivery.headline !== title
        ? [gap(2 + Math.max(0, factsWidth - widthOf(facts))), dim(delivery.headline)]
        : []),
    ];
  }
  const number = pull && !delivery && !reason.includes(`#${pull.number}`) ? `PR #${pull.number} ` : '';
  // In a narrow column the whole reason would leave no room for its cause.
  const text = task.state === 'stuck' && cause ? `${reason.replace(/(: .*|\.)$/s, '')}: ${cause}` : rowText(task);
  const priority = task.priority && task.group === 'waiting' ? [tinted(task.priority, 'cyan'), gap(1)] : [];
  const start = startOf(store, task);
  return [...priority, span(start ? `${start} ` : number), dim(text), ...(facts.length > 0 ? [gap(2), ...facts] : [])];
}

export function startOf({ overview, clock }: Store, task: TaskRow): string | undefined {
  const startsAt = task.place && overview.startOf(task, clock.now);
  return startsAt ? startText(startsAt, clock.now) : undefined;
}

export function factsOf({ buildsOn, size, tests, checks, review }: DeliveryRow): Line {
  const facts = [
    buildsOn && tinted(`on ${buildsOn.join(',')}`, 'cyan'),
    size && span(`+${size.added} −${size.removed}`),
    tests && TESTS[tests],
    checks && CHECKS[checks],
    review && REVIEWS[review],
  ];
  return joined(
    facts.flatMap((fact) => (fact ? [[fact]] : [])),
    gap(1),
  );
}
