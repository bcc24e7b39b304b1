import type { ShownTask } from '../../overview/rows.ts';
import { plainText } from '../../text/terminal-text.ts';
import { clockTime } from '../../text/time.ts';
import { counted, dollars, paragraphs } from '../../text/words.ts';
import { askInstance } from '../ask-instance.ts';
import { requireTask } from '../choose-task.ts';
import { type Define, examples, printJson } from '../command.ts';

export const define: Define = (command, context) => {
  command
    .usage('[options] [instance] <issue>')
    .argument('[instance]', 'may be left out where it is clear')
    .argument('[issue]', "12, '#12' or a board task's id")
    .option('--json', 'print it as JSON')
    .addHelpText('after', examples('ccloop show api 12'))
    .action(async (first: string | undefined, second: string | undefined, { json }: { json?: boolean }) => {
      const { entry, task: id } = requireTask(context, 'show', first, second);
      const shown = await askInstance(context, entry, 'show', { instance: entry.name, id }, (one) => one.show(id));
      if (json) printJson(context, shown);
      else context.print(plainText(textOf(shown, Date.now())));
    });
};

function textOf(task: ShownTask, now: number): string {
  const { spend, timeline, followUps } = task;
  const facts = {
    State: `${task.state}: ${task.reason}`,
    Priority: task.priority,
    Model: task.model,
    Effort: task.effort,
    Link: task.url,
    'Pull request': task.pull?.url,
    Checks: task.checks,
    Branch: task.branch,
    Folder: task.folder,
    Conversation: task.conversation,
    Used: `${counted(task.runs, 'run')}, ${counted(spend.turns, 'turn')}, ${dollars(spend.costUsd, spend.estimatedUsd)}`,
  };
  const lines = Object.entries(facts).flatMap(([name, value]) => (value ? `${name.padEnd(14)}${value}` : []));
  return paragraphs(
    [`${task.ref} ${task.title}`, ...lines].join('\n'),
    part('The agent asks', [task.question]),
    part('The cause', task.causeLines),
    part('Blocked by', task.blockers),
    part('The reviewer', [task.findings]),
    part(
      'Follow-up issues',
      followUps.map(({ title, created }, at) => `${at + 1}. ${title}${created ? ' (created)' : ''}`),
    ),
    part('The task', [task.body]),
    part(
      'Timeline',
      timeline.map(({ at, text }) => `${clockTime(Date.parse(at), now)}  ${text}`),
    ),
  );
}

function part(heading: string, lines: (string | undefined)[] = []): string {
  const text = lines.filter(Boolean).join('\n').trim();
  return text && `${heading}\n${text.replace(/^(?=.)/gm, '  ')}`;
}
