import { auditBoard, type BoardAudit } from '../../../board/audit.ts';
import { unreviewedFor } from '../../../board/next.ts';
import { hasExpired, type Status } from '../../../board/state.ts';
import { readTasks } from '../../../board/tasks.ts';
import { sweepTask } from '../../../board/transition.ts';
import { Refusal } from '../../../text/errors.ts';
import { HOUR } from '../../../text/time.ts';
import { counted } from '../../../text/words.ts';
import { USER } from '../../../workflow/reviewers.ts';
import { type Define, examples } from '../../command.ts';
import { openBoard } from './open-board.ts';
import { number } from './options.ts';
import { describeWake } from './wake.ts';

const WAKE_REVIEWER_AFTER_MS = 4 * HOUR;
const MOST_REPEATS = 100;

type Swept = { id: string; status: Status }[];

export const defineMaintenance: Define = (board, context) => {
  board
    .command('sweep')
    .description('Take back the tasks whose leases have expired')
    .option('--actor <name>', 'who is recorded as having done it', USER)
    .addHelpText('after', examples('ccloop board sweep'))
    .action(async ({ actor }) => {
      const { root, answer } = await openBoard(board, context);
      const swept = await sweep(root, actor);
      answer(swept, describeSwept(swept));
    });

  board
    .command('audit')
    .alias('validate')
    .description('Verify every task, and report leases and alerts; changes nothing')
    .option('--repeat <count>', 'audit this many times, or until one finds a fault', number, 1)
    .addHelpText('after', examples('ccloop board audit'))
    .action(async ({ repeat }) => {
      if (!Number.isInteger(repeat) || repeat < 1 || repeat > MOST_REPEATS) {
        throw new Refusal(`--repeat takes a whole number from 1 to ${MOST_REPEATS}.`);
      }
      const { root, answer } = await openBoard(board, context);
      let audit = auditBoard(root, Date.now());
      const { before } = audit.tree;
      for (let done = 1; done < repeat && audit.faults.length === 0; done++) audit = auditBoard(root, Date.now());
      audit.tree.before = before;
      answer(audit, describeAudit(audit).join('\n'));
      failOnFaults(audit);
    });

  board
    .command('maintenance')
    .description('Sweep, wake a reviewer for work that has waited four hours, and audit')
    .requiredOption('--apply', 'agree that it writes; audit only reads')
    .addHelpText('after', examples('ccloop board maintenance --apply'))
    .action(async () => {
      const { root, answer } = await openBoard(board, context);
      const { wakeAgents } = await import('../../../board/wake.ts');
      const swept = await sweep(root, USER);
      const wakes = await wakeAgents(root, {
        env: context.env,
        only: (_, { task }) => unreviewedFor(task, Date.now()) >= WAKE_REVIEWER_AFTER_MS,
      });
      const audit = auditBoard(root, Date.now());
      const lines = [describeSwept(swept), ...wakes.map(describeWake), ...describeAudit(audit)];
      answer({ swept, wakes, audit }, lines.join('\n'));
      failOnFaults(audit);
    });
};

async function sweep(root: string, actor: string): Promise<Swept> {
  const swept: Swept = [];
  for (const { id, task } of readTasks(root)) {
    const after = task && hasExpired(task.state, Date.now()) && (await sweepTask(root, id, actor, Date.now()));
    if (after) swept.push({ id, status: after.state.status });
  }
  return swept;
}

function describeSwept(swept: Swept): string {
  return swept.map(({ id, status }) => `${id} expired, and is ${status}.`).join('\n') || 'No lease has expired.';
}

function failOnFaults({ faults }: BoardAudit): void {
  const faulty = [...new Set(faults.map(({ task }) => task))];
  if (faulty.length === 0) return;
  throw new Error(`The audit failed for ${faulty.join(', ')}. \`ccloop board replay ID\` says what to do.`);
}

export function describeAudit({ tasks, events, counts, faults, alerts, leases, tree }: BoardAudit): string[] {
  const states = Object.entries(counts).map(([status, count]) => `${count} ${status}`);
  return [
    [counted(tasks, 'task'), ...states].join(', '),
    `${counted(events, 'event')} verified, ${counted(faults.length, 'fault')}`,
    ...leases.map(({ task, holder, expiresAt }) => `lease ${task}: ${holder}, until ${expiresAt}`),
    ...alerts.map(({ task, problem }) => `alert ${task}: ${problem}`),
    ...faults.map(({ task, problem }) => `FAULT ${task}: ${problem}`),
    tree.before === tree.after
      ? `tree unchanged: ${tree.after}`
      : `tree changed during the audit, so something else is writing: ${tree.before} to ${tree.after}`,
  ];
}
