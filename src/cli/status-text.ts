import type { Forecast } from '../forecast/forecast.ts';
import { forecastText, startText } from '../forecast/text.ts';
import type { LastKnown } from '../instances/status/last-known.ts';
import { rowText } from '../overview/row-text.ts';
import type { AccountRow, InstanceRow } from '../overview/rows.ts';
import type { Snapshot } from '../supervisor/protocol.ts';
import { plainText } from '../text/terminal-text.ts';
import { shortDuration } from '../text/time.ts';
import { counted, dollars, head } from '../text/words.ts';
import { accountNote, spendText } from './account-text.ts';
import { formatTable } from './table.ts';

export interface Status extends LastKnown {
  supervisor: Snapshot['supervisor'] | null;
  forecast: Forecast;
}

const NO_INSTANCE = 'There is no instance yet. In a clone, run: ccloop init';

type Age = (time: string) => string;

export function statusText(status: Status, now: number): string {
  if (status.instances.length === 0 && !status.supervisor) return NO_INSTANCE;
  const age: Age = (time) => shortDuration(now - Date.parse(time));
  const sections = [
    headline(status, age),
    instanceTable(status.instances, age),
    status.instances.flatMap(problemsOf).join('\n'),
    accountTable(status.accounts, now),
    status.tasks.length > 0 ? taskTable(status, age, now) : noTasks(status),
    forecastText(status.forecast, now),
  ];
  return plainText(sections.filter(Boolean).join('\n\n'));
}

function headline({ supervisor, instances }: Status, age: Age): string {
  if (supervisor) {
    const { pid, startedAt, draining, notice } = supervisor;
    const line = `The supervisor is ${draining ? 'draining' : 'running'}: pid ${pid}, up ${age(startedAt)}.`;
    return notice ? `${line}\n${notice}` : line;
  }
  const [oldest] = instances.flatMap((row) => row.asOf ?? []).sort();
  const known = oldest ? ` This is the last known state, from ${age(oldest)} ago.` : '';
  return `No supervisor is running.${known} Start one with \`ccloop supervise\`.`;
}

function instanceTable(instances: InstanceRow[], age: Age): string {
  if (instances.length === 0) return NO_INSTANCE;
  const rows = instances.map(({ name, source, health, reason, lastTickAt, spentTodayUsd, estimatedTodayUsd }) => [
    name,
    source,
    lastTickAt ? `${age(lastTickAt)} ago` : 'never',
    dollars(spentTodayUsd, estimatedTodayUsd),
    reason ? `${health}: ${reason}` : health,
  ]);
  return formatTable([['INSTANCE', 'SOURCE', 'LAST TICK', 'TODAY', 'HEALTH'], ...rows]);
}

function problemsOf({ name, reason, configError, warnings }: InstanceRow): string[] {
  const error = configError && !reason?.includes(configError) ? [`${name}: error: ${configError}`] : [];
  return [...error, ...warnings.map((warning) => `${name}: warning: ${warning}`)];
}

function accountTable(accounts: AccountRow[], now: number): string {
  if (accounts.length === 0) return '';
  const share = (window?: { used: number }) => (window ? `${Math.round(window.used * 100)}%` : '-');
  const rows = accounts.map((row) => [
    row.name,
    row.state,
    spendText(row),
    share(row.windows?.fiveHour),
    share(row.windows?.weekly),
    accountNote(row, now),
  ]);
  return formatTable([['ACCOUNT', 'STATE', 'TODAY', '5 HOURS', 'WEEK', 'NOTE'], ...rows]);
}

function noTasks({ supervisor, instances }: Status): string {
  if (!supervisor) return 'No open tasks are known. `ccloop tick --dry-run` reads them afresh.';
  if (instances.some(({ health }) => health === 'starting' || health === 'failing'))
    return 'No open tasks are known yet.';
  return 'No open tasks. Queue one with `ccloop add`, or label an issue ai-todo.';
}

function taskTable({ tasks, forecast }: Status, age: Age, now: number): string {
  const starts = new Map(forecast.tasks.map(({ instance, id, startsAt }) => [`${instance} ${id}`, startsAt]));
  const rows = tasks.map((task) => {
    const { state, instance, ref, title, since, spend, delivery } = task;
    const soFar = spend
      ? ` (${counted(spend.turns, 'turn')}, ${dollars(spend.costUsd, spend.estimatedUsd)} so far)`
      : '';
    const startsAt = starts.get(`${instance} ${task.id}`);
    const plan = [
      task.priority && `${task.priority} priority`,
      task.model,
      startsAt && startText(startsAt, now),
    ].filter(Boolean);
    return [
      task.group === 'done' && delivery?.merged ? 'merged' : state,
      instance,
      ref,
      head(title, 44),
      age(since),
      rowText(task) + soFar + (task.place && plan.length > 0 ? ` (${plan.join(', ')})` : ''),
    ];
  });
  return formatTable([['STATE', 'INSTANCE', 'ISSUE', 'TITLE', 'AGE', 'WHY'], ...rows]);
}
