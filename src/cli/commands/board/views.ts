import { renderCard } from '../../../board/contract.ts';
import { STATUSES } from '../../../board/state.ts';
import {
  type BoardTask,
  noSuchTask,
  quarantine,
  type Reading,
  readTask,
  readTasks,
  requireTask,
  statusOf,
  unmetDependencies,
} from '../../../board/tasks.ts';
import { repairTask } from '../../../board/transition.ts';
import { fingerprint } from '../../../ledger/chain.ts';
import { Refusal } from '../../../text/errors.ts';
import { head } from '../../../text/words.ts';
import { type Define, examples } from '../../command.ts';
import { openBoard, table } from './open-board.ts';
import { choice } from './options.ts';

export const defineViews: Define = (board, context) => {
  board
    .command('list')
    .description('List the tasks that are not archived')
    .addOption(choice('--status <status>', 'only those in this state', [...STATUSES, 'quarantined']))
    .option('--project <name>', 'only those of this project')
    .addHelpText('after', examples('ccloop board list --status open'))
    .action(async ({ status, project }) => {
      const { root, answer } = await openBoard(board, context);
      const readings = new Map(readTasks(root).map((reading) => [reading.id, reading]));
      const rows = [...readings.values()]
        .filter(({ replayed }) => project === undefined || replayed?.contract.project === project)
        .map((reading) => rowOf(reading, (id) => readings.get(id)))
        .filter((row) => (status ? row.status === status : row.status !== 'archived'));
      const cells = rows.map((row) => [
        row.id,
        row.status,
        row.level ?? '',
        row.executor ?? '',
        head(row.title, 60),
        head(row.note, 100),
      ]);
      answer(
        rows,
        rows.length > 0
          ? await table([['TASK', 'STATUS', 'LEVEL', 'EXECUTOR', 'TITLE', 'NOTE'], ...cells])
          : 'No tasks.',
      );
    });

  board
    .command('show')
    .description("Print a task's card, state and events")
    .argument('[id]', 'the task')
    .option('--task <id>', 'the same')
    .addHelpText('after', examples('ccloop board show T01'))
    .action(async (id, options) => {
      const { root, answer } = await openBoard(board, context);
      const task = requireTask(root, named(id ?? options.task));
      const { contract, dir, trail } = task;
      const unmet = unmetDependencies(task, (other) => readTask(root, other));
      answer(
        { ...statusOf(task), dir, contract, fingerprint: fingerprint(contract), unmet, events: trail },
        [
          renderCard(contract),
          `folder: ${dir}`,
          ...unmet.map((line) => `waits: ${line}`),
          await describeHistory(task),
        ].join('\n'),
      );
    });

  board
    .command('replay')
    .description("Rebuild a task's state from its events, and compare its files with that")
    .argument('[id]', 'the task')
    .option('--task <id>', 'the same')
    .option('--write', 'write the card, contract and status again, if the ledger is whole')
    .addHelpText('after', examples('ccloop board replay T01', 'ccloop board replay T01 --write'))
    .action(async (given, options) => {
      const { root, answer } = await openBoard(board, context);
      const id = named(given ?? options.task);
      if (options.write) await repairTask(root, id);
      const reading = readTask(root, id);
      if (!reading) throw noSuchTask(root, id);
      const { replayed, faults } = reading;
      answer(
        { id, ...(replayed && statusOf(replayed)), faults },
        replayed ? await describeHistory(replayed) : 'No events replay.',
      );
      if (faults.length > 0) throw new Error(`${id} is ${quarantine(reading)}`);
    });
};

function named(id: string | undefined): string {
  if (id === undefined) throw new Refusal('Name the task, as in --task T01.');
  return id;
}

function rowOf({ id, task, faults }: Reading, read: (id: string) => Reading | undefined) {
  if (!task) return { id, status: 'quarantined', title: '', note: faults.join('; ') };
  const { status, executor, lease, idle, reason } = task.state;
  const { title, complexity: level, kind, priority, type, project } = task.contract;
  const unmet = status === 'open' ? unmetDependencies(task, read) : [];
  const note = unmet.join('; ') || (reason ?? idle ?? type ?? '');
  return {
    id,
    status,
    title,
    level,
    kind,
    priority,
    project,
    executor: executor?.name,
    leaseExpiresAt: lease?.expiresAt,
    note,
  };
}

async function describeHistory({ state, trail }: BoardTask): Promise<string> {
  const events = trail.map(({ seq, at, action, actor, params, after }) => {
    const detail =
      params.change?.summary ?? params.remark ?? params.reason ?? params.result ?? params.approvalEvidence ?? '';
    return [
      String(seq),
      at,
      action,
      params.model ? `${actor}/${params.model}` : actor,
      after.status,
      head(detail, 100),
    ];
  });
  const lease = state.lease ? ` (${state.lease.holder}, until ${state.lease.expiresAt})` : '';
  return `status: ${state.status}${state.idle === 'paused' ? ' (paused)' : lease}\n\n${await table(events)}`;
}
