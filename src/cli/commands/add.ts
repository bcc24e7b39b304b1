import { resolve } from 'node:path';
import { Option } from 'commander';
import { identifier, oneOf } from '../../config/value-types.ts';
import { decodeText } from '../../storage/decode.ts';
import { readText } from '../../storage/files.ts';
import { Refusal } from '../../text/errors.ts';
import { EFFORTS } from '../../workflow/model-choice.ts';
import { PRIORITIES, type Priority } from '../../workflow/task.ts';
import { DEFAULT_KIND, KINDS, TaskKind } from '../../workflow/task-kinds.ts';
import { like } from '../arguments.ts';
import { chooseInstance } from '../choose-instance.ts';
import { type Context, type Define, examples } from '../command.ts';
import { perform } from '../send-action.ts';

interface Options {
  title: string;
  body?: string;
  bodyFile?: string;
  type: string;
  priority?: Priority;
  model?: string;
  effort?: string;
  key?: string;
  json?: boolean;
}

/** GitHub's limits, which a board keeps too so that a task can move between them. */
const LONGEST = { title: 256, body: 65_536 };
/** More than the longest body takes in any encoding. */
const LARGEST_FILE_MB = 1;

export const define: Define = (command, context) => {
  command
    .argument('[instance]', 'may be left out where it is clear')
    .requiredOption('--title <text>', 'what is to be done, in one line')
    .option('--body <text>', 'the details, in Markdown')
    .addOption(new Option('--body-file <path>', 'read the body from a file, or with - from stdin').conflicts('body'))
    .option('--type <kind>', KINDS.join(', '), DEFAULT_KIND)
    .option('--priority <priority>', PRIORITIES.join(', '), like(oneOf(PRIORITIES), context))
    .option('--model <name>', "in place of the instance's", (name) => name.normalize('NFKC').trim())
    .option('--effort <level>', EFFORTS.join(', '), like(oneOf(EFFORTS), context))
    .option('--key <name>', 'queue nothing while a task with this key is unfinished', like(identifier, context))
    .option('--json', 'print the result as JSON')
    .addHelpText(
      'after',
      examples(
        "ccloop add --title 'Retry webhook delivery' --body 'Three times, with back-off.'",
        "ccloop add api --type investigate --title 'Why is login slow?' --body-file notes.md",
        "ccloop add api --key deps --priority low --model sonnet --title 'Update the dependencies'",
      ),
    )
    .action(async (name: string | undefined, options: Options) => {
      const entry = chooseInstance(context, name);
      const kind = TaskKind.safeParse(options.type.trim().toLowerCase()).data;
      if (!kind) throw new Refusal(`"${options.type}" is not a kind of task. Use one of: ${KINDS.join(', ')}.`);
      const title = within('title', options.title.replace(/\s+/g, ' ').trim());
      if (!title) throw new Refusal('The title is empty. Say in one line what is to be done.');
      const body = within('body', (await bodyOf(options, context)).replace(/\r\n?/g, '\n'));
      const { priority, model, effort, key } = options;
      const task = { title, body, kind, priority, model, effort, key };
      await perform(context, entry, { type: 'add', instance: entry.name, ...task }, options.json);
    });
};

async function bodyOf({ body = '', bodyFile }: Options, { cwd }: Context): Promise<string> {
  if (bodyFile === undefined) return body;
  const read = bodyFile === '-' ? await readStdin() : readText(resolve(cwd, bodyFile), LARGEST_FILE_MB);
  if (read === undefined) throw new Refusal(`There is no file ${bodyFile}.`);
  return read;
}

async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LARGEST_FILE_MB * 2 ** 20)
      throw new Refusal(`The body on stdin is over ${LARGEST_FILE_MB} MB. Shorten it to ${LONGEST.body} characters.`);
  }
  return decodeText(Buffer.concat(chunks), 'The body on stdin');
}

function within(part: keyof typeof LONGEST, value: string): string {
  if (value.length <= LONGEST[part]) return value;
  throw new Refusal(`The ${part} has ${value.length} characters. Shorten it to ${LONGEST[part]}.`);
}
