import { resolve } from 'node:path';
import { Argument } from 'commander';
import { type Agent, knownAgent, readAgents } from '../../../board/agents.ts';
import type { WakeRequest } from '../../../board/wake-one.ts';
import type { Wake } from '../../../board/wake-record.ts';
import { readText } from '../../../storage/files.ts';
import { expandTilde } from '../../../storage/home.ts';
import { Refusal } from '../../../text/errors.ts';
import { clockTime } from '../../../text/time.ts';
import { USER } from '../../../workflow/reviewers.ts';
import { type Context, type Define, examples } from '../../command.ts';
import { type OpenBoard, openBoard, table, warnOfAgents } from './open-board.ts';
import { choice, number } from './options.ts';

/** An app takes its prompt as one argument, and Linux allows that 128 KB. */
const LARGEST_PROMPT_MB = 0.1;
const LONGEST_CONFIRM_SECONDS = 300;
const NO_ACTIVITY = 211;

type Options = Partial<Pick<WakeRequest, 'task' | 'mode' | 'urgent' | 'force' | 'confirmSeconds' | 'dryRun'>> & {
  channel?: string;
  promptFile?: string;
  targetModel?: string;
  reviewerModel?: string;
  tail: number;
};

export const defineWake: Define = (board, context) => {
  board
    .command('wake')
    .description('Start each agent that is due for something, or one agent for one task')
    .addArgument(new Argument('[what]', 'or list the channels, or past wakes').choices(['wake', 'channels', 'ledger']))
    .option('--dry-run', 'say who is due, and wake nobody')
    .option('--channel <agent>', 'only this agent')
    .option('--task <id>', 'with --channel: for this task; the flags below need both')
    .addOption(choice('--mode <mode>', 'execute unless given', ['execute', 'review', 'resume', 'notify']))
    .option('--prompt-file <file>', 'text to add to the prompt')
    .option('--auto-prompt', 'add none, as by default')
    .option('--target-model <model>', 'the model to start it with')
    .option('--reviewer-model <model>', 'the same')
    .option('--urgent', 'wake it even if it was just woken, and wait for a sign of work')
    .option('--confirm-seconds <seconds>', 'how long to wait for that (default: 90 if urgent, else 0)', number)
    .option('--force', 'wake it even if the task is not its to do, or its channel rests')
    .option('--tail <count>', 'ledger: how many', number, 10)
    .addHelpText(
      'after',
      examples('ccloop board wake --dry-run', 'ccloop board wake --channel codex --task T01 --mode review'),
    )
    .action(async (what: string | undefined, options: Options) => {
      const opened = await openBoard(board, context);
      warnOfAgents(opened.root, context);
      if (what === 'channels') return listChannels(opened, context);
      if (what === 'ledger') return listWakes(opened, options.tail);
      const { channel, dryRun, tail, ...forOneTask } = options;
      return Object.keys(forOneTask).length > 0
        ? wakeForTask(opened, context, options)
        : wakeDue(opened, context, options);
    });
};

export function describeWake({ agent, step, task, outcome, detail }: Wake): string {
  return `${agent}: ${step} ${task}: ${outcome}${detail ? ` (${detail})` : ''}`;
}

async function wakeDue({ root, answer }: OpenBoard, { env }: Context, { channel, dryRun }: Options): Promise<void> {
  const { wakeAgents } = await import('../../../board/wake.ts');
  const named = channel === undefined ? undefined : knownAgent(readAgents(root), channel).name;
  const wakes = await wakeAgents(root, { env, dryRun, only: ({ name }) => name === (named ?? name) });
  answer(wakes, wakes.map(describeWake).join('\n') || 'No agent with a wake command is due.');
  failOnFailures(wakes);
}

async function wakeForTask({ root, answer }: OpenBoard, context: Context, options: Options): Promise<void> {
  const { channel: agent, task, mode = 'execute', promptFile, confirmSeconds = 0 } = options;
  if (agent === undefined || task === undefined) throw new Refusal('Give both --channel and --task.');
  if (confirmSeconds < 0 || confirmSeconds > LONGEST_CONFIRM_SECONDS) {
    throw new Refusal(`--confirm-seconds takes 0 to ${LONGEST_CONFIRM_SECONDS}.`);
  }
  const file = promptFile && resolve(context.cwd, expandTilde(promptFile, context.env));
  const prompt = file && readText(file, LARGEST_PROMPT_MB);
  if (file && prompt === undefined) throw new Refusal(`There is no file ${file}. Check --prompt-file.`);

  const { wakeOne } = await import('../../../board/wake-one.ts');
  const model = (options.targetModel ?? options.reviewerModel)?.trim();
  const wake = await wakeOne(root, { ...options, agent, task, mode, model, prompt }, context.env);
  const { liveness_observed: isLive } = wake;
  answer(wake, `${describeWake(wake)}${isLive === undefined ? '' : `, liveness_observed=${isLive}`}`);
  failOnFailures([wake]);
  if (isLive === false)
    throw new Refusal(`${wake.agent} got the prompt, but nothing in ${task} has changed.`, NO_ACTIVITY);
}

function failOnFailures(wakes: Wake[]): void {
  const failed = wakes.filter(({ outcome }) => outcome === 'failed').map(({ agent }) => agent);
  if (failed.length === 0) return;
  throw new Error(`Could not wake ${failed.join(', ')}. \`ccloop board wake channels\` shows what is run.`);
}

async function listChannels({ root, answer }: OpenBoard, { env }: Context): Promise<void> {
  const { channelOf, howToSetChannel } = await import('../../../board/wake-channels.ts');
  const { channels } = (await import('../../../board/wake-record.ts')).readWakes(root);
  const now = Date.now();
  const rowOf = (agent: Agent) => {
    const runs = channelOf(root, agent, env, { named: true })?.name;
    const until = channels[agent.name]?.restsUntil ?? 0;
    const state = until > now ? `rests until ${clockTime(until, now)}` : 'ready';
    return { agent: agent.name, runs, state: runs ? state : `set ${howToSetChannel(agent)}` };
  };
  const rows = readAgents(root)
    .filter(({ name }) => name !== USER)
    .map(rowOf);
  answer(
    rows,
    await table([['AGENT', 'RUNS', 'STATE'], ...rows.map(({ agent, runs = '-', state }) => [agent, runs, state])]),
  );
}

async function listWakes({ root, answer }: OpenBoard, count: number): Promise<void> {
  const { log } = (await import('../../../board/wake-record.ts')).readWakes(root);
  const shown = log.slice(Math.max(0, log.length - count));
  answer(shown, shown.map((wake) => `${wake.at} ${describeWake(wake)}`).join('\n') || 'Nobody has been woken.');
}
