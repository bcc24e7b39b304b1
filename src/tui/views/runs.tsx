import type { RunRow } from '../../overview/rows.ts';
import { shortDuration } from '../../text/time.ts';
import { counted, dollars } from '../../text/words.ts';
import type { Spend } from '../../workflow/agent-result.ts';
import type { Content, Size } from '../screen/layout.tsx';
import { dim, span, tinted, wrap } from '../screen/text.ts';
import { nameOf } from '../store/overview.ts';
import type { Store } from '../store/store.ts';
import { colourOf, dayChart } from './day-chart.ts';
import { ListWithDetails } from './list-with-details.tsx';
import { ago, type Describe, dotted, facts, section, timeOfDay } from './parts.ts';
import type { ViewProps } from './shape.ts';
import { awaited, type Column, table, widest } from './table.ts';

export function Runs({ store, shape }: ViewProps) {
  const list = (size: Size) => runTable(store, size);
  return (
    <ListWithDetails
      store={store}
      shape={shape}
      list={list}
      describe={describeRun}
      below={dayChart(store)}
      belowRows={shape.height >= 36 ? 10 : 7}
    />
  );
}

function runTable(store: Store, size: Size): Content {
  const columns: Column<RunRow>[] = [
    { title: 'age', width: 4, align: 'right', cell: ({ startedAt }) => dim(ago(store, startedAt)) },
    { title: 'outcome', width: 11, cell: ({ outcome }) => tinted(outcome, colourOf(outcome)) },
    { title: 'issue', width: widest(store.overview.instances, 3) + 7, cell: (run) => span(nameOf(run)) },
    { title: 'title', share: 1, cell: ({ title, role }) => [dim(role === 'author' ? '' : `${role}: `), span(title)] },
    { title: 'took', width: 4, align: 'right', cell: (run) => dim(took(store, run)) },
    {
      title: 'turns',
      width: 5,
      align: 'right',
      from: 90,
      cell: (run) => dim(`${spendOf(store, run)?.turns ?? '·'}`),
    },
    {
      title: 'cost',
      width: 7,
      align: 'right',
      cell: (run) => {
        const spend = spendOf(store, run);
        return spend ? span(dollars(spend.costUsd, spend.estimatedUsd)) : dim('·');
      },
    },
  ];
  const empty = 'Nothing has run yet. Press 1 to see what is queued.';
  return table(store, size, { list: store.runs, columns, empty, answer: store.allRuns });
}

export const describeRun: Describe = (store, width) => {
  const run = store.runs.selected;
  if (!run) return undefined;
  const answer = store.queries.prompt.read({ instance: run.instance, id: run.id });
  const prompt = answer.value
    ? store.texts.prose(answer.value.text.trim() || 'This run had no prompt.', width)
    : wrap(awaited(store, answer), width, { dim: true });
  const spend = spendOf(store, run);
  const tokens =
    spend && `${spend.inputTokens.toLocaleString('en')} in, ${spend.outputTokens.toLocaleString('en')} out`;
  const about = facts(width, [
    ['Result', run.summary || run.outcome, { colour: colourOf(run.outcome) }],
    ['By', dotted(run.role, run.agent, run.account)],
    [
      'Took',
      dotted(
        `${took(store, run)} from ${timeOfDay(store, run.startedAt)}`,
        spend && counted(spend.turns, 'turn'),
        spend && dollars(spend.costUsd, spend.estimatedUsd),
      ),
    ],
    ['Tokens', tokens],
    ['Id', run.id],
  ]);
  return { title: `${nameOf(run)} · ${run.title}`, lines: [...about, ...section('Prompt', prompt)] };
};

function took(store: Store, { startedAt, endedAt }: RunRow): string {
  return endedAt ? shortDuration(Date.parse(endedAt) - Date.parse(startedAt)) : ago(store, startedAt);
}

/** The list of runs is asked for only when one begins or ends, so a live run's figures come with its task. */
function spendOf({ overview }: Store, run: RunRow): Spend | undefined {
  return run.endedAt ? run : overview.task(run.instance, run.task)?.spend;
}
