import { ANY_AGENT, readAgents, saveAgent, standardProfile } from '../../../board/agents.ts';
import { LEVELS } from '../../../workflow/task.ts';
import { type Define, examples } from '../../command.ts';
import { openBoard, table, warnOfAgents } from './open-board.ts';
import { choice, repeatable } from './options.ts';

export const defineAgents: Define = (board, context) => {
  const agents = board
    .command('agents')
    .description('List or register the agents that may work the board')
    .addHelpText('after', examples('ccloop board agents list'));

  agents
    .command('list', { isDefault: true })
    .description('List them')
    .addHelpText('after', examples('ccloop board agents list --json'))
    .action(async () => {
      const { root, answer } = await openBoard(board, context, { mayCreate: true });
      const known = readAgents(root);
      warnOfAgents(root, context);
      const rows = known.map((agent) => [
        agent.name,
        agent.max_execute_level,
        agent.max_review_level,
        agent.model_families.join(',') || 'any',
        agent.caps.join(','),
        agent.wake_command ?? '',
      ]);
      answer(known, await table([['AGENT', 'EXECUTES', 'REVIEWS', 'MODELS', 'CAPS', 'WAKE'], ...rows]));
    });

  agents
    .command('add')
    .description('Register an agent, or change the given fields of one')
    .argument('<name>')
    .option('--caps <a,b>', `its capabilities (default: its name and ${ANY_AGENT})`, repeatable)
    .option('--model-families <a,b>', 'such as glm or gpt (default: any)', repeatable)
    .addOption(choice('--max-execute-level <level>', 'L2 unless given', LEVELS))
    .addOption(choice('--max-review-level <level>', 'L2 unless given', LEVELS))
    .option('--wake-command <command>', 'a shell command that starts it, and takes its prompt on stdin')
    .addHelpText(
      'after',
      examples(
        'ccloop board agents add writer --caps writer,docs --model-families glm --max-execute-level L2 --max-review-level L2',
        'ccloop board agents add claude --wake-command "claude -p"',
      ),
    )
    .action(async (name, options) => {
      const { root, answer } = await openBoard(board, context, { mayCreate: true });
      const agent = await saveAgent(root, name, (present = standardProfile(name, 'L2', [])) => ({
        ...present,
        caps: options.caps ?? present.caps,
        model_families: options.modelFamilies ?? present.model_families,
        max_execute_level: options.maxExecuteLevel ?? present.max_execute_level,
        max_review_level: options.maxReviewLevel ?? present.max_review_level,
        wake_command: options.wakeCommand ?? present.wake_command,
      }));
      warnOfAgents(root, context);
      answer(agent, `${agent.name} is registered, with the caps ${agent.caps.join(', ') || 'none'}.`);
    });
};
