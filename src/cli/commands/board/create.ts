import { DELIVERIES, TASK_TYPES } from '../../../board/contract.ts';
import { continuedTask, createTask } from '../../../board/create.ts';
import { Items, Names } from '../../../board/input.ts';
import { statusOf } from '../../../board/tasks.ts';
import { fingerprint } from '../../../ledger/chain.ts';
import { LEVELS, PRIORITIES } from '../../../workflow/task.ts';
import { AGENT_TASK_KINDS } from '../../../workflow/task-kinds.ts';
import { type Define, examples } from '../../command.ts';
import { openBoard } from './open-board.ts';
import { choice, repeatable } from './options.ts';

const EXAMPLE = [
  'ccloop board create --id T01 --title "Say hello" --work-key hello --required-caps scheduled-task',
  '--created-by trae --complexity L1 --delivery return_result --acceptance "The file says hello"',
  '--output output/result.txt --evidence "cat output/result.txt" --body "Write a greeting."',
].join(' \\\n      ');

export const defineCreate: Define = (board, context) => {
  board
    .command('create')
    .description('Put a task on the board, and freeze its contract')
    .requiredOption('--id <id>', "the task's id, which is also its folder's name")
    .requiredOption('--title <text>', 'one line')
    .requiredOption('--work-key <key>', 'names the work: one unfinished task for each key')
    .requiredOption('--required-caps <a,b>', 'what an agent must have to claim it', repeatable)
    .requiredOption('--created-by <agent>', 'a registered agent')
    .addOption(choice('--complexity <level>', 'the level needed to do or review it', LEVELS).default('L1'))
    .requiredOption('--acceptance <text>', 'a criterion; repeat for more', repeatable)
    .requiredOption('--output <text>', 'something to deliver; repeat for more', repeatable)
    .requiredOption('--evidence <text>', 'how to check it; repeat for more', repeatable)
    .requiredOption('--body <text>', 'what to do')
    .addOption(choice('--delivery <how>', 'needed if the creator is not among the required caps', DELIVERIES))
    .addOption(choice('--kind <kind>', 'code unless given', AGENT_TASK_KINDS))
    .option('--depends-on <a,b>', 'tasks that must be done first', repeatable)
    .addOption(choice('--priority <priority>', 'normal unless given', PRIORITIES))
    .option('--governance', 'user must activate it, and approve its result')
    .option('--supersedes <id>', 'the task that this one replaces')
    .option('--follow-up-of <id>', 'the finished task that this one follows')
    .option('--continuation-of <id>', 'make no task, and give this unfinished one, which has the same work key')
    .option('--root-work-id <id>', 'the task that this line of work began with')
    .addOption(choice('--type <type>', 'user must activate a decision; nobody claims a tracking task', TASK_TYPES))
    .option('--project <name>', 'the project that it belongs to')
    .option('--iteration <name>', "the project's iteration")
    .option('--delivery-milestone <text>', 'when the project counts as delivered')
    .option('--family <id>', 'the goal that it serves')
    .option('--goal-alignment <text>', 'how it serves that goal')
    .option('--negative-constraints <text>', 'what not to do')
    .option('--note <text>', 'anything else for its card')
    .addHelpText('after', examples(EXAMPLE))
    .action(async ({ output, requiredCaps, dependsOn = [], continuationOf, ...rest }) => {
      const { root, answer } = await openBoard(board, context, { mayCreate: true });
      const lists = { outputs: output, requiredCaps: Names.parse(requiredCaps), dependsOn: Items.parse(dependsOn) };
      const { task, repeated } = continuationOf
        ? { task: continuedTask(root, continuationOf, rest.workKey), repeated: true }
        : await createTask(root, { ...rest, ...lists });
      answer(
        { ...statusOf(task), repeated, dir: task.dir, fingerprint: fingerprint(task.contract) },
        `${task.id} ${repeated ? 'exists already, and ' : ''}is ${task.state.status}: ${task.dir}`,
      );
    });
};
