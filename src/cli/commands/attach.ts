import { Option } from 'commander';
import type { InstanceEntry } from '../../config/registry.ts';
import type { InstanceContext } from '../../instances/context.ts';
import type { Instance } from '../../instances/instance.ts';
import { attach } from '../../operator/attach/attach.ts';
import { readTask } from '../../operator/task-actions.ts';
import { examine } from '../../queue/plan-tasks.ts';
import { Refusal } from '../../text/errors.ts';
import { shellWord } from '../../text/shell-word.ts';
import { plainText } from '../../text/terminal-text.ts';
import { receiptsFor } from '../../workflow/feedback.ts';
import { kindOf, type Task } from '../../workflow/task.ts';
import { delivers } from '../../workflow/task-kinds.ts';
import { mirrorDir, workRef } from '../../workspace/mirror.ts';
import { askInstance } from '../ask-instance.ts';
import { requireTask } from '../choose-task.ts';
import { type Context, type Define, examples } from '../command.ts';
import { ask } from '../confirm.ts';
import { withProgress } from '../progress.ts';
import { send } from '../send-action.ts';
import { withStandaloneInstance } from '../standalone-instance.ts';

const CHOICES = { 'hand-back': /^(?:h|hand[ -]?back)$/, deliver: /^d(?:eliver)?$/, hold: /^(?:k|keep|hold|)$/ };
type Choice = keyof typeof CHOICES;

interface Options {
  shell?: boolean;
  afterwards?: Choice;
}

const EXPLANATION = `Stops the agent, holds the issue, and opens the agent's own program on its conversation: in its folder and sandbox, with its account.
When you leave, you hand it back, deliver it as it stands, or keep holding it.`;

export const define: Define = (command, context) => {
  command
    .usage('[options] [instance] <issue>')
    .argument('[instance]', 'may be left out where it is clear')
    .argument('[issue]', "12, '#12' or a board task's id")
    .option('--shell', 'open a shell there instead')
    .addOption(new Option('--afterwards <choice>', 'do not ask on leaving').choices(Object.keys(CHOICES)))
    .addHelpText('after', `\n${EXPLANATION}\n${examples('ccloop attach api 12', 'ccloop attach 12 --shell')}`)
    .action(async (first: string | undefined, second: string | undefined, options: Options) => {
      const { entry, task } = requireTask(context, 'attach', first, second);
      if (!process.stdin.isTTY || !process.stdout.isTTY) throw new Refusal('Attaching needs a terminal.');
      try {
        await withStandaloneInstance(context, entry, (instance) => attachTo(context, entry, instance, task, options));
      } finally {
        // The sandbox's network is served from this process, and its sockets would keep it alive. An error is printed first.
        setImmediate(() => process.exit());
      }
    });
};

async function attachTo(
  context: Context,
  entry: InstanceEntry,
  instance: Instance,
  typed: string,
  options: Options,
): Promise<void> {
  const own = await instance.context();
  const { id: task } = await readTask(own, typed);
  const target = { instance: entry.name, task };
  let isTerminalGone = false;
  const situation = await attach(own, {
    task,
    wantsShell: options.shell ?? false,
    say: (text) => context.warn(plainText(text)),
    async hold() {
      const action = { type: 'attach', ...target } as const;
      await withProgress('Holding it', () => askInstance(context, entry, 'act', action, (alone) => alone.act(action)));
      return examine(own, await readTask(own, task));
    },
    watchTerminal: () =>
      new Promise((resolve) => {
        for (const signal of ['SIGHUP', 'SIGTERM', 'SIGINT']) {
          process.on(signal, () => {
            isTerminalGone = true;
            resolve();
          });
        }
      }),
  });
  if (isTerminalGone) return;

  // If the tracker is out of reach, the choice is still worth recording.
  const now = await own.tracker.read(task).catch(() => situation.task);
  if (typeof now === 'string') return context.print(whereItIsKept(own, situation.task));
  const mayDeliver = delivers(kindOf(situation.task), 'commits');
  const choice = options.afterwards ?? (await choose(mayDeliver));
  if (choice === 'hold' || (choice === 'deliver' && !mayDeliver)) {
    const why = choice === 'deliver' ? 'Only its agent can write a report, so ' : '';
    return context.print(
      `${why}${situation.task.ref} stays held, with what you did. Hand it back with: ccloop unpause ${entry.name} ${task}`,
    );
  }
  if (choice === 'deliver') own.localStates.finishedByHand(task, receiptsFor(situation.history));
  const { message } = await send(context, entry, { type: 'unpause', ...target });
  context.print(
    choice === 'deliver' ? `${situation.task.ref} will be tested and delivered as it stands.` : plainText(message),
  );
}

function whereItIsKept({ localStates, stateDir }: InstanceContext, { id, ref }: Task): string {
  const { branch, backup } = localStates.read(id) ?? {};
  return [
    `${ref} was closed or relabelled meanwhile, so nothing is delivered.`,
    branch &&
      `To get its commits: git fetch ${shellWord(mirrorDir(stateDir))} ${shellWord(`${workRef(branch)}:recovered`)}`,
    backup && `Your other changes are in backup ${backup}.`,
  ]
    .filter(Boolean)
    .join('\n');
}

async function choose(mayDeliver: boolean): Promise<Choice> {
  const question = `[h]and it back to the agent, ${mayDeliver ? '[d]eliver it as it stands, ' : ''}or [K]eep holding it? `;
  for (;;) {
    const answer = await ask(question);
    const choice = (Object.keys(CHOICES) as Choice[]).find((name) => CHOICES[name].test(answer));
    if (choice && (mayDeliver || choice !== 'deliver')) return choice;
  }
}
