import type { InstanceEntry } from '../config/registry.ts';
import { Refusal } from '../text/errors.ts';
import { chooseInstance } from './choose-instance.ts';
import type { Context } from './command.ts';

export interface Target {
  entry: InstanceEntry;
  task?: string;
}

/** Reads `[INSTANCE] [ISSUE]`. A lone word is an instance if there is one of that name, and otherwise an issue. */
export function chooseTask(context: Context, first?: string, second?: string): Target {
  if (first === undefined) return { entry: chooseInstance(context) };
  if (second !== undefined) return { entry: chooseInstance(context, first), task: taskId(second) };
  try {
    return { entry: chooseInstance(context, first) };
  } catch (noSuchInstance) {
    // `12`, `#12` and a board's `T01` hold a digit; a word with none is more likely a misspelt instance.
    if (!(noSuchInstance instanceof Refusal) || !/\d/.test(first.normalize('NFKC'))) throw noSuchInstance;
    return { entry: chooseInstance(context), task: taskId(first) };
  }
}

/** Reads `[INSTANCE] ISSUE`. */
export function requireTask(context: Context, command: string, first?: string, second?: string): Required<Target> {
  const { entry, task } = chooseTask(context, first, second);
  if (task) return { entry, task };
  throw new Refusal(`Name the issue, as in: ccloop ${command} ${entry.name} 12 (a shell drops an unquoted #12).`);
}

/** Reads `[INSTANCE] ISSUE TEXT…`. */
export function requireTaskAndText(
  context: Context,
  command: string,
  words: string[],
): Required<Target> & { text: string } {
  const used = chooseTask(context, words[0]).task ? 1 : 2;
  const target = requireTask(context, command, ...words.slice(0, used));
  const text = words.slice(used).join(' ').trim();
  if (text) return { ...target, text };
  throw new Refusal(`Give the text, as in: ccloop ${command} ${target.entry.name} ${target.task} 'Use Postgres'`);
}

/** Reads `[INSTANCE] ISSUE…`. */
export function chooseTasks(context: Context, [first, ...rest]: string[]): { entry: InstanceEntry; tasks: string[] } {
  const { entry, task } = chooseTask(context, first);
  return { entry, tasks: [...(task ? [task] : []), ...rest.map(taskId)] };
}

function taskId(typed: string): string {
  const id = typed.normalize('NFKC').trim().replace(/^#\s*/, '');
  if (/^[^\s/\\]+$/.test(id)) return id;
  throw new Refusal(`"${typed}" is not an issue. Give its number, such as 12, or a board task's id.`);
}
