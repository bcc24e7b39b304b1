import { join, resolve } from 'node:path';
import { knownAgent, modelProblem, readAgents, USER_MODEL } from '../../../board/agents.ts';
import { isAddress, renderReview } from '../../../board/documents.ts';
import { GUIDE } from '../../../board/guide.ts';
import { boardCommand, commandFor, patrolPrompt } from '../../../board/instructions.ts';
import { CARD } from '../../../board/layout.ts';
import { nextStepsFor, resultsFor } from '../../../board/next.ts';
import { type BoardTask, readTasks, requireTask } from '../../../board/tasks.ts';
import { normalKey } from '../../../board/work-keys.ts';
import { Refusal } from '../../../text/errors.ts';
import { sameName, USER } from '../../../workflow/reviewers.ts';
import { type Define, examples } from '../../command.ts';
import { answer, openBoard } from './open-board.ts';
import { choice } from './options.ts';

const MOST_RESULTS = 10;
const CONTEXTS = ['patrol', 'interactive', 'maintenance'];

/** The commands that tell an agent what to do, and how. */
export const defineProtocol: Define = (board, context) => {
  board
    .command('next')
    .alias('next-action')
    .description('Give an agent the one next thing to do, and its command')
    .requiredOption('--agent <name>', 'a registered agent')
    .option('--model <model>', 'the real model; everyone but user must give one')
    .addOption(
      choice('--context <context>', 'patrol: any task, the default; interactive: only the current one', CONTEXTS),
    )
    .option('--current-task <id>', 'the task that the conversation is about')
    .option('--current-work-key <key>', 'the same, by its work key')
    .addHelpText('after', examples('ccloop board next --agent trae --model glm-5.2'))
    .action(async (options) => {
      const { root, answer } = await openBoard(board, context);
      const agent = knownAgent(readAgents(root), options.agent);
      const model = modelOf(agent.name, options.model) ?? '';
      const problem = modelProblem(agent, model);
      if (problem) throw new Refusal(`${problem}.`);
      if (options.context === 'maintenance') {
        const command = boardCommand(root, ['maintenance', '--apply']);
        return answer({ step: 'maintenance', action: 'maintenance', command }, `maintenance\n${command}`);
      }
      const readings = readTasks(root);
      const job = nextStepsFor(readings, agent, [model], Date.now()).find(({ task }) => isInScope(task, options));
      const step = job?.step ?? 'idle';
      const places = job && { dir: job.task.dir, card: join(job.task.dir, CARD) };
      const command = job && commandFor(root, job, { name: agent.name, model });
      const results = resultsFor(readings, agent).slice(0, MOST_RESULTS).map(resultOf);
      const lines = job
        ? [`${job.step} ${job.task.id}: ${job.task.contract.title}`, job.reason, `Folder: ${job.task.dir}`, command]
        : [`idle: there is nothing for ${agent.name} to do.`];
      answer(
        { step, action: step, task: job?.task.id, ...places, reason: job?.reason, command, results },
        [
          ...lines,
          ...results.map((each) => `result of ${each.task} (${each.delivery}): ${each.outputs.join(', ')}`),
        ].join('\n'),
      );
    });

  board
    .command('template')
    .description('Print a REVIEW.md to fill in')
    .option('--task <id>', "fills in the task's fingerprint and criteria")
    .option('--agent <name>', 'the reviewer')
    .option('--model <model>', "the reviewer's model")
    .addOption(choice('--result <result>', 'the verdict', ['pass', 'fail']))
    .addOption(choice('--lang <language>', 'of the three labels; en unless given', ['en', 'zh']))
    .addHelpText(
      'after',
      examples('ccloop board template --task T01 --agent trae --model glm-5.2 > tasks/T01/REVIEW.md'),
    )
    .action(async (options) => {
      const task =
        options.task === undefined ? undefined : requireTask((await openBoard(board, context)).root, options.task);
      const reviewer = options.agent && {
        name: options.agent,
        model: modelOf(options.agent, options.model) ?? '<model>',
      };
      const text = renderReview({ task, reviewer, result: options.result, language: options.lang });
      answer(board, context, { text }, text);
    });

  board
    .command('setup')
    .description("Print the prompt for an agent's own scheduled job")
    .requiredOption('--agent <name>', 'a registered agent')
    .addHelpText('after', examples('ccloop board setup --agent trae'))
    .action(async (options) => {
      const { root, answer } = await openBoard(board, context, { mayCreate: true });
      const text = patrolPrompt(root, knownAgent(readAgents(root), options.agent).name);
      answer({ text }, text);
    });

  board
    .command('guide')
    .description('Print the protocol, as a skill file for an agent')
    .addHelpText('after', examples('ccloop board guide > ~/.claude/skills/ccloop-board/SKILL.md'))
    .action(() => answer(board, context, { text: GUIDE }, GUIDE));
};

interface Scope {
  context?: string;
  currentTask?: string;
  currentWorkKey?: string;
}

/** In a conversation with a person, an agent takes up no other work. */
function isInScope({ id, contract }: BoardTask, { context, currentTask, currentWorkKey = '' }: Scope): boolean {
  const isInteractive = context ? context === 'interactive' : currentTask || currentWorkKey;
  return !isInteractive || id === currentTask || normalKey(contract.workKey) === normalKey(currentWorkKey);
}

function modelOf(agent: string, model: string | undefined): string | undefined {
  return sameName(agent, USER) ? USER_MODEL : model?.trim();
}

function resultOf({ id, dir, contract, state, trail }: BoardTask) {
  const refs = trail.findLast(({ action }) => action === 'submit')?.params.outputRefs ?? [];
  const outputs = refs.map((ref) => (isAddress(ref) ? ref : resolve(dir, ref)));
  return { task: id, title: contract.title, delivery: contract.delivery, executor: state.executor?.name, outputs };
}
