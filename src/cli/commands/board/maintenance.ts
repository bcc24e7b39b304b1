import { auditBoard, type BoardAudit } from '../../../board/audit.ts';
import { hasExpired } from '../../../board/state.ts';
import { readTasks } from '../../../board/tasks.ts';
import { sweepTask } from '../../../board/transition.ts';
import { counted } from '../../../text/words.ts';
import { USER } from '../../../workflow/reviewers.ts';
import { type Define, examples } from '../../command.ts';
import { openBoard } from './open-board.ts';

export const defineMaintenance: Define = (board, context) => {
  board
    .command('sweep')
    .description('Take back the tasks whose leases have expired')
    .option('--actor <name>', 'who is recorded as having done it', USER)
    .addHelpText('after', examples('ccloop board sweep'))
    .action(async ({ actor }) => {
      const { root, answer } = await openBoard(board, context);
      const swept = [];
      for (const { id, task } of readTasks(root)) {
        const after = task && hasExpired(task.state, Date.now()) && (await sweepTask(root, id, actor, Date.now()));
        if (after) swept.push({ id, status: after.state.status });
      }
      answer(
        swept,
        swept.map(({ id, status }) => `${id} expired, and is ${status}.`).join('\n') || 'No lease has expired.',
      );
    });

  board
    .command('wake')
    .description('Run the wake command of each agent that is due for something')
    .option('--dry-run', 'say who is due, and wake nobody')
    .addHelpText('after', examples('ccloop board wake --dry-run'))
    .action(async ({ dryRun }) => {
      const { root, answer } = await openBoard(board, context);
      const { wakeAgents } = await import('../../../board/wake.ts');
      const wakes = await wakeAgents(root, { env: context.env, dryRun });
      const lines = wakes.map(
        ({ agent, step, task, outcome, detail }) =>
          `${agent}: ${step} ${task}: ${outcome}${detail ? ` (${detail})` : ''}`,
      );
      answer(wakes, lines.join('\n') || 'No agent with a wake command is due.');
      const failed = wakes.filter(({ outcome }) => outcome === 'failed').map(({ agent }) => agent);
      if (failed.length > 0) throw new Error(`Could not wake ${failed.join(', ')}. Check wake_command in agents.json.`);
    });

  board
    .command('audit')
    .description('Verify every task, and report leases and alerts; changes nothing')
    .addHelpText('after', examples('ccloop board audit'))
    .action(async () => {
      const { root, answer } = await openBoard(board, context);
      const audit = auditBoard(root, Date.now());
      answer(audit, describeAudit(audit).join('\n'));
      const faulty = [...new Set(audit.faults.map(({ task }) => task))];
      if (faulty.length > 0)
        throw new Error(`The audit failed for ${faulty.join(', ')}. \`ccloop board replay ID\` says what to do.`);
    });
};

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
