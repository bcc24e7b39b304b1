import { randomUUID } from 'node:crypto';
import { MOVES } from '../../../board/moves.ts';
import { DEFAULT_LEASE_HOURS } from '../../../board/state.ts';
import { statusOf } from '../../../board/tasks.ts';
import { type Request, transition } from '../../../board/transition.ts';
import { clockTime } from '../../../text/time.ts';
import { sameName } from '../../../workflow/reviewers.ts';
import { type Define, examples } from '../../command.ts';
import { openBoard } from './open-board.ts';
import { choice, number, repeatable } from './options.ts';

const ACTIONS = Object.entries(MOVES).flatMap(([name, move]) => (move.internal || name === 'claim' ? [] : [name]));
const LEASE_HELP = `how long the lease lasts (default: ${DEFAULT_LEASE_HOURS})`;
const REQUEST_HELP = 'the same id with the same parameters succeeds again, and writes nothing';

export const defineMoves: Define = (board, context) => {
  const make = async (id: string, request: Request) => {
    const { root, answer } = await openBoard(board, context);
    const { task, repeated } = await transition(root, id, request);
    const { status, lease, idle, executor } = task.state;
    const held =
      status === 'claimed' && lease
        ? ` by ${lease.holder} until ${clockTime(Date.parse(lease.expiresAt), Date.now())}`
        : '';
    const again = repeated ? ' This request was granted before, so nothing was written.' : '';
    const isHeld = status === 'claimed' && sameName(executor?.name ?? '', request.actor);
    const over = request.action === 'claim' && !isHeld ? ' That claim has ended: do not work on the task.' : '';
    answer(
      { ...statusOf(task), repeated },
      `${id} is ${status}${idle === 'paused' ? ', and paused' : held}.${again}${over}`,
    );
  };

  board
    .command('claim')
    .description('Take an open task')
    .requiredOption('--task <id>', 'the task')
    .requiredOption('--agent <name>', 'a registered agent')
    .option('--model <model>', 'the real model; everyone but user must give one')
    .option('--lease-hours <hours>', LEASE_HELP, number)
    .option('--request-id <id>', REQUEST_HELP)
    .addHelpText('after', examples('ccloop board claim --task T01 --agent workbuddy --model deepseek-v4-flash'))
    .action(({ task, agent, model, leaseHours, requestId = randomUUID() }) =>
      make(task, { action: 'claim', actor: agent, requestId, params: { model, leaseHours } }),
    );

  board
    .command('transition')
    .description('Make any other move: submit, review, block, requeue…')
    .requiredOption('--task <id>', 'the task')
    .addOption(choice('--action <action>', 'the move', ACTIONS).makeOptionMandatory())
    .requiredOption('--actor <name>', 'a registered agent, or user')
    .option('--model <model>', 'the real model; everyone but user must give one')
    .requiredOption('--request-id <id>', REQUEST_HELP)
    .option('--output-ref <path>', "submit: a file, from the task's folder; repeat for more", repeatable)
    .option('--evidence-ref <text>', 'submit: how to check it; repeat for more', repeatable)
    .addOption(choice('--result <result>', 'review: the verdict, as in REVIEW.md', ['pass', 'fail']))
    .option('--issues <count>', 'review: how many problems were found', number)
    .option('--reason <text>', 'why')
    .option('--replacement-task <id>', 'supersede: the task that replaces this one')
    .option('--lease-hours <hours>', `renew, resume: ${LEASE_HELP}`, number)
    .addHelpText(
      'after',
      examples(
        'ccloop board transition --task T01 --action submit --actor workbuddy --model deepseek-v4-flash \\\n      --request-id r1 --output-ref output/result.txt --evidence-ref cat:output/result.txt',
        'ccloop board transition --task T01 --action reopen --actor user --request-id r2',
      ),
    )
    .action(({ task, action, actor, requestId, outputRef, evidenceRef, ...rest }) => {
      const params = { ...rest, outputRefs: outputRef, evidenceRefs: evidenceRef };
      return make(task, { action, actor, requestId, params });
    });
};
