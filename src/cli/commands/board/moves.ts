import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { taskDir } from '../../../board/layout.ts';
import { MOVES } from '../../../board/moves.ts';
import { DEFAULT_LEASE_HOURS } from '../../../board/state.ts';
import { statusOf } from '../../../board/tasks.ts';
import { type Request, recoverTask, transition } from '../../../board/transition.ts';
import { Refusal } from '../../../text/errors.ts';
import { clockTime } from '../../../text/time.ts';
import { sameName } from '../../../workflow/reviewers.ts';
import { LEVELS } from '../../../workflow/task.ts';
import { type Define, examples } from '../../command.ts';
import { type OpenBoard, openBoard } from './open-board.ts';
import { choice, number, repeatable } from './options.ts';

const ACTIONS = Object.entries(MOVES).flatMap(([name, move]) => (move.internal || name === 'claim' ? [] : [name]));
const LEASE_HELP = `how long the lease lasts (default: ${DEFAULT_LEASE_HOURS})`;
const REQUEST_HELP = 'the same id with the same parameters succeeds again, and writes nothing';

export const defineMoves: Define = (board, context) => {
  const make = async ({ root, answer }: OpenBoard, id: string, request: Request) => {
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

  const recover = async ({ root, answer }: OpenBoard, id: string) => {
    const { task, recovered } = await recoverTask(root, id);
    const done = recovered ? 'Its unfinished commit is finished.' : 'It has no unfinished commit.';
    answer({ ...statusOf(task), recovered }, `${id} is ${task.state.status}. ${done}`);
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
    .action(async ({ task, agent, model, leaseHours, requestId = randomUUID() }) =>
      make(await openBoard(board, context), task, {
        action: 'claim',
        actor: agent,
        requestId,
        params: { model, leaseHours },
      }),
    );

  board
    .command('transition')
    .description('Make any other move: submit, review, block, requeue…')
    .requiredOption('--task <id>', 'the task')
    .addOption(choice('--action <action>', 'the move', [...ACTIONS, 'recover']).makeOptionMandatory())
    .option('--actor <name>', 'a registered agent, or user; only recover needs none')
    .option('--model <model>', 'the real model; everyone but user must give one')
    .option('--request-id <id>', `${REQUEST_HELP}; only recover needs none`)
    .option('--output-ref <path>', 'submit: a file or a URL; repeat for more', repeatable)
    .option('--evidence-ref <text>', 'submit: how to check it; repeat for more', repeatable)
    .addOption(choice('--result <result>', 'review: the verdict, as in REVIEW.md', ['pass', 'fail']))
    .option('--issues <count>', 'review: how many problems were found', number)
    .option('--reason <text>', 'why')
    .option('--approval-evidence <text>', 'where or how user said yes; the ledger keeps it')
    .option('--to-dlq', 'requeue: make it a dead letter instead')
    .option('--reviewer <name>', 'authorize-reviewer: who may give the next review, whatever its level')
    .option('--reviewer-model <model>', 'authorize-reviewer: with which model')
    .option('--reviewer-family <family>', "authorize-reviewer: that model's family, as a check")
    .addOption(choice('--requested-max-level <level>', "authorize-reviewer: refuse if the task's is higher", LEVELS))
    .addOption(choice('--scope <scope>', 'authorize-reviewer: the only one', ['independent-technical-review']))
    .option('--one-time', 'authorize-reviewer: it always is')
    .option('--replacement-task <id>', 'supersede: the task that replaces this one')
    .option('--lease-hours <hours>', `renew, resume: ${LEASE_HELP}`, number)
    .addHelpText(
      'after',
      examples(
        'ccloop board transition --task T01 --action submit --actor workbuddy --model deepseek-v4-flash \\\n      --request-id r1 --output-ref output/result.txt --evidence-ref cat:output/result.txt',
        'ccloop board transition --task T01 --action reopen --actor user --request-id r2',
      ),
    )
    .action(async ({ task, action, actor, requestId, outputRef, evidenceRef, ...rest }) => {
      const opened = await openBoard(board, context);
      if (action === 'recover') return recover(opened, task);
      if (actor === undefined || requestId === undefined)
        throw new Refusal(`To ${action}, give --actor and --request-id.`);
      if (rest.toDlq && action !== 'requeue') throw new Refusal('--to-dlq goes with --action requeue.');
      const outputRefs = outputRef?.map((ref: string) => findOutput(ref, taskDir(opened.root, task), context.cwd));
      const params = { ...rest, outputRefs, evidenceRefs: evidenceRef };
      return make(opened, task, { action, actor, requestId, params });
    });

  board
    .command('reconcile-history')
    .description('The same as transition --action recover')
    .requiredOption('--task <id>', 'the task')
    .option('--recover', 'finish a commit that a crash cut short')
    .allowUnknownOption()
    .allowExcessArguments()
    .addHelpText('after', examples('ccloop board reconcile-history --task T01 --recover'))
    .action(async (options) => {
      if (options.recover) return recover(await openBoard(board, context), options.task);
      throw new Refusal(
        'ccloop never rewrites a history. `ccloop board replay ID` checks a task, and --write repairs it.',
      );
    });
};

/** The path as seen from the task's folder. It may be typed from there, from its `output/`, or from where the agent is. */
function findOutput(ref: string, dir: string, cwd: string): string {
  if (existsSync(resolve(dir, ref))) return ref;
  if (existsSync(resolve(dir, 'output', ref))) return relative(dir, resolve(dir, 'output', ref));
  return existsSync(resolve(cwd, ref)) ? resolve(cwd, ref) : ref;
}
