import type { TaskDetail, TaskRow } from '../../workflow/overview.ts';
import { counted, dollars } from '../../workflow/words.ts';
import { dim, hanging, type Line, wrap } from '../screen/text.ts';
import type { Store } from '../store/store.ts';
import { nameOf } from '../store/world.ts';
import { ago, clock, type Describe, dotted, facts, STATE_COLOURS, section } from './parts.ts';
import { awaited } from './table.ts';

export const describeIssue: Describe = (store, width) => {
  const task = store.issues.selected;
  if (!task) return undefined;
  const answer = store.detailOf(task);
  const detail = answer.value;
  const lines = [
    ...wrap(task.title, width, { bold: true }),
    ...facts(width, [
      ['Why', task.reason, { colour: STATE_COLOURS[task.state] }],
      ['Queue', task.place ? `place ${task.place} in ${task.instance}` : undefined],
      ['Needs', detail?.blockers.join('\n')],
      ['PR', task.pull && dotted(`#${task.pull.number}`, detail?.checks && `checks ${detail.checks}`, task.pull.url)],
      ['Work', dotted(task.kind, task.owner, detail?.branch, ...(detail ? effort(detail) : []))],
    ]),
    ...(detail ? story(store, task, detail, width) : [[], ...wrap(awaited(store, answer), width, { dim: true })]),
  ];
  return { title: `${nameOf(task)} · ${task.state} for ${ago(store, task.since)}`, lines };
};

function effort({ runs, spend }: TaskDetail): string[] {
  return runs > 0 ? [counted(runs, 'run'), counted(spend.turns, 'turn'), dollars(spend.costUsd)] : [];
}

function story(store: Store, task: TaskRow, { timeline, followUps, body }: TaskDetail, width: number): Line[] {
  const timeWidth = Math.max(0, ...timeline.map(({ at }) => clock(store, at).length));
  const events = timeline.flatMap(({ at, text }) =>
    hanging([dim(`${clock(store, at).padStart(timeWidth)}  `)], text, width),
  );
  const suggested = followUps.flatMap(({ title, kind, created }, index) =>
    hanging([dim(`${index + 1}. `)], dotted(title, kind, created && 'created'), width),
  );
  return [
    ...section('Timeline', events),
    ...section('Follow-ups', suggested),
    ...section('Description', body.trim() ? store.texts.prose(body.trim(), width) : []),
    ...(task.url ? [[], ...wrap(task.url, width, { dim: true })] : []),
  ];
}
