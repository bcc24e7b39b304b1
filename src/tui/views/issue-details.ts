import { deliveryFacts } from '../../overview/row-text.ts';
import type { TaskDetail, TaskRow } from '../../overview/rows.ts';
import { counted, dollars } from '../../text/words.ts';
import type { Content, Size } from '../screen/layout.tsx';
import { dim, hanging, type Line, span, wrap } from '../screen/text.ts';
import { nameOf, stateWord } from '../store/overview.ts';
import type { Store } from '../store/store.ts';
import { ago, type Describe, dotted, facts, section, timeOfDay } from './parts.ts';
import { awaited } from './table.ts';
import { colourOf, startOf } from './task-cells.ts';

const LONGEST_LABEL = 'Change  '.length;

export const describeIssue: Describe = (store, width) => {
  const task = store.tasks.selected;
  if (!task) return undefined;
  const answer = store.detailOf(task);
  const detail = answer.value;
  const { delivery } = task;
  const question = task.state === 'question' ? detail?.question : undefined;
  const work = dotted(
    `${task.kind} task`,
    task.priority && `${task.priority} priority`,
    task.model,
    task.effort && `${task.effort} effort`,
    task.owner,
    detail?.branch,
  );
  const cost = dotted(...(detail ? effort(detail) : []));
  const together = dotted(work, cost).length <= width - LONGEST_LABEL;
  const lines = [
    ...wrap(task.title, width, { bold: true }),
    ...facts(width, [
      question
        ? ['Asks', question, { colour: colourOf(task) }]
        : ['Why', task.group === 'ready' ? readiness(task) : task.reason, { colour: colourOf(task) }],
      ['Cause', task.run ? undefined : (detail?.causeLines ?? (task.cause ? [task.cause] : [])).join('\n')],
      ['Did', delivery?.headline === task.title ? undefined : delivery?.headline],
      ['Change', delivery && dotted(...deliveryFacts(delivery))],
      [
        'Used',
        task.spend && dotted(counted(task.spend.turns, 'turn'), dollars(task.spend.costUsd, task.spend.estimatedUsd)),
      ],
      ['Queue', task.place ? dotted(`place ${task.place} in ${task.instance}`, startOf(store, task)) : undefined],
      ['Needs', detail?.blockers.join('\n')],
      [
        'PR',
        task.pull &&
          dotted(`#${task.pull.number}`, !delivery && detail?.checks && `checks ${detail.checks}`, task.pull.url),
      ],
      ['Work', together ? dotted(work, cost) : work],
      ['Cost', together ? undefined : cost],
      ['Saved', backupsOf(store, task)],
    ]),
    ...(detail
      ? historyLines(store, task, detail, width)
      : [[], ...wrap(awaited(store, answer), width, { dim: true })]),
  ];
  return { title: `${nameOf(task)} · ${stateWord(task)} for ${ago(store, task.since)}`, lines };
};

function readiness({ instance, delivery }: TaskRow): string {
  const trial = delivery?.tried ? 'passed the trial merge' : 'awaits the trial merge';
  return `ready: ${trial}, as number ${delivery?.order} in ${instance}`;
}

/** The end of the selection's timeline, for a pane with no room for all of it. */
export function latestEvents(store: Store, { height }: Size): Content {
  const task = store.tasks.selected;
  const events = (task && store.detailOf(task).value?.timeline.slice(-height)) ?? [];
  return { lines: events.map(({ at, text }) => [dim(`${timeOfDay(store, at)}  `), span(text)]) };
}

/** Whoever looks at a stuck issue wants to know that its work is safe. */
function backupsOf(store: Store, { instance, id, state }: TaskRow): string | undefined {
  if (state !== 'stuck') return undefined;
  const count = store.allBackups.value?.filter((backup) => backup.instance === instance && backup.task === id).length;
  return count ? `${counted(count, 'backup')} of its work (press b)` : undefined;
}

function effort({ runs, spend }: TaskDetail): string[] {
  return runs > 0
    ? [counted(runs, 'run'), counted(spend.turns, 'turn'), dollars(spend.costUsd, spend.estimatedUsd)]
    : [];
}

function historyLines(store: Store, task: TaskRow, detail: TaskDetail, width: number): Line[] {
  const { timeline, followUps, body, findings } = detail;
  const timeWidth = Math.max(0, ...timeline.map(({ at }) => timeOfDay(store, at).length));
  const events = timeline.flatMap(({ at, text }) =>
    hanging([dim(`${timeOfDay(store, at).padStart(timeWidth)}  `)], text, width),
  );
  const suggested = followUps.flatMap(({ title, kind, created }, index) =>
    hanging([dim(`${index + 1}. `)], dotted(title, kind, created && 'created'), width),
  );
  return [
    ...section('Reviewer’s findings', findings ? wrap(findings.trim(), width) : []),
    ...section('Timeline', events),
    ...section('Follow-ups', suggested),
    ...section('Description', body.trim() ? store.texts.prose(body.trim(), width) : []),
    ...section(
      'On this machine',
      facts(width, [
        ['Folder', detail.folder],
        ['Conversation', detail.conversation],
      ]),
    ),
    ...(task.url ? [[], ...wrap(task.url, width, { dim: true })] : []),
  ];
}
