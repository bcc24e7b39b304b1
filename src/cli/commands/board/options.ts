import { InvalidArgumentError, Option } from 'commander';

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function number(typed: string): number {
  const value = Number(typed.normalize('NFKC'));
  if (typed.trim() === '' || !Number.isFinite(value)) throw new InvalidArgumentError('Give a number.');
  return value;
}

/** One of a few words, in any letter case. */
export function choice(flags: string, help: string, words: readonly string[]): Option {
  return new Option(flags, help).choices(words).argParser((typed) => {
    const word = words.find((each) => each.toLowerCase() === typed.trim().toLowerCase());
    if (!word) throw new InvalidArgumentError(`Choose one of ${words.join(', ')}.`);
    return word;
  });
}
