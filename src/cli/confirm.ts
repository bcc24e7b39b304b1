import { once } from 'node:events';
import { createInterface } from 'node:readline/promises';
import { Refusal } from '../text/errors.ts';

/** Asks at the terminal. Where there is none, it names the flag that answers. */
export async function confirm(question: string, flag: string): Promise<boolean> {
  if (!process.stdin.isTTY) throw new Refusal(`There is no terminal to ask at. To go ahead, add ${flag}.`);
  return /^(?:y|yes)$/.test(await ask(`${question} [y/N] `));
}

/** The answer in lower case. It is empty if the input ends. */
export async function ask(question: string): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const ended = once(lines, 'close').then(() => '');
  const answer = await Promise.race([lines.question(question).catch(() => ''), ended]);
  lines.close();
  return answer.normalize('NFKC').trim().toLowerCase();
}
