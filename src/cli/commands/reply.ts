import { setTimeout as sleep } from 'node:timers/promises';
import type { InstanceEntry } from '../../config/registry.ts';
import { plainText } from '../../text/terminal-text.ts';
import { requireTaskAndText } from '../choose-task.ts';
import { type Context, type Define, examples, printJson } from '../command.ts';
import { confirm } from '../confirm.ts';
import { withProgress } from '../progress.ts';
import { send } from '../send-action.ts';

interface Options {
  resume?: boolean;
  wait?: boolean;
  json?: boolean;
}

const POLL_MS = 100;
const LONGEST_WAIT_MS = 120_000;

const FATES = {
  'taken-up': 'The agent has taken it up.',
  'too-late': 'The run ended before the agent could read it, so the next run gets it.',
  'on-its-way': 'The agent has not taken it up yet, and still gets it. See: ccloop status',
};

const EXPLANATION = `It answers a question, corrects a running agent at once, or is feedback on work in review.
Put -- before a text that begins with a dash.`;

export const define: Define = (command, context) => {
  command
    .usage('[options] [instance] <issue> <text...>')
    .argument('[words...]', 'the instance, which may be left out where it is clear, the issue, and what to say')
    .option('--resume', 'resume a stuck or held issue with it, and do not ask')
    .option('--wait', 'wait until a running agent has taken it up; the default on a terminal')
    .option('--no-wait', 'do not')
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      `\n${EXPLANATION}\n${examples("ccloop reply api 12 'Use Postgres'", "ccloop reply 12 --resume 'Try again with Node 22'")}`,
    )
    .action((words: string[], options: Options) => reply(context, words, options));
};

async function reply(context: Context, words: string[], { resume, wait, json }: Options): Promise<void> {
  const { entry, task, text } = requireTaskAndText(context, 'reply', words);
  const target = { instance: entry.name, task };
  const isAtTerminal = process.stdin.isTTY && process.stdout.isTTY && !json;
  const say = (line: string): void => void (json || context.print(plainText(line)));
  let result = await send(context, entry, { type: 'reply', ...target, text });
  say(result.message);

  const { offer, run } = result;
  const question = `${offer === 'reopen' ? 'Start it afresh' : 'Resume it'} with your reply?`;
  if (offer && (resume || (isAtTerminal && (await confirm(question, '--resume'))))) {
    result = await send(context, entry, { type: offer, ...target });
    say(result.message);
  } else if (offer) {
    say(`To go on with it: ccloop ${offer} ${entry.name} ${task}`);
  }
  const fate =
    run && (wait ?? isAtTerminal)
      ? await withProgress('Waiting for the agent', () => awaitFate(entry, run))
      : undefined;
  if (fate) say(FATES[fate]);
  if (json) printJson(context, { ...result, fate });
}

async function awaitFate({ stateDir }: InstanceEntry, id: string): Promise<keyof typeof FATES> {
  const [{ fateOfMessages }, { RunStore }] = [
    await import('../../runs/inbox.ts'),
    await import('../../runs/run-store.ts'),
  ];
  const runs = new RunStore(stateDir, () => {});
  for (const deadline = Date.now() + LONGEST_WAIT_MS; ; await sleep(POLL_MS)) {
    const fate = fateOfMessages(stateDir, runs.read(id));
    if (fate !== 'on-its-way' || Date.now() > deadline) return fate;
  }
}
