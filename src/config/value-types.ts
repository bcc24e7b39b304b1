import { resolve } from 'node:path';
import type { Environment } from '../processes/spawn.ts';
import { expandTilde } from '../storage/home.ts';
import { head } from '../text/words.ts';
import { splitCommand, splitWords, withoutCodexWrapper } from './command-words.ts';
import { withoutQuotes } from './env-file.ts';
import { expandVariables, isOneReference } from './variables.ts';

export interface Surroundings {
  variables: Environment;
  literal: boolean;
  bare?: boolean;
  /** What a relative path starts from. */
  folder: string;
}

/** Reads one value; nothing means "as if unset". What it throws follows the key's name in a sentence. */
export type ValueType<T> = ((written: string, surroundings: Surroundings) => T | undefined) & { isSecret?: boolean };

/** Text for a shell or another program, which keeps its own `$VARIABLES`. */
export const verbatim: ValueType<string> = (written) => written;

/** Text for a model. It keeps its `$VARIABLES` too, but no shell will ever put the rules in place of one. */
export const guidance: ValueType<string> = (written, { literal }) => {
  if (literal) return written;
  const instead = "Put a file's text in PROMPT_APPEND_FILE. For a plain $, put the value in single quotes";
  if (/\$\(|^`cat [^`]*`$/.test(written))
    throw new Error(`runs a command, but this file is never executed. ${instead}`);
  if (isOneReference(written.trim()))
    throw new Error(`is only ${written.trim()}, which no line above sets. ${instead}`);
  return written;
};

export const text = (written: string, { variables, literal, bare }: Surroundings): string => {
  if (bare && written.includes('$') && /(?<!\w)'.*'/.test(written)) {
    throw new Error('mixes single quotes and $. Put the whole value in one pair of quotes');
  }
  const value = bare ? withoutQuotes(written) : written;
  if (literal) return value;
  refuseSubstitution(value);
  return expandVariables(value, variables, (reference) => {
    throw new Error(`uses ${reference}, which is not set. For a plain $, put the value in single quotes`);
  }).trim();
};

/** A `$` inside it is part of it, and no message repeats it. */
export const secret: ValueType<string> = (written, { variables, literal }) => {
  if (literal) return written;
  refuseSubstitution(written);
  const value = isOneReference(written) ? expandVariables(written, variables, () => '') : written.trim();
  if (/\s/.test(value)) throw new Error('has a space or a line break in it');
  return value || undefined;
};
secret.isSecret = true;

export const path: ValueType<string> = (written, surroundings) => {
  const unescaped = text(written, surroundings).replaceAll('\\ ', ' ');
  return resolve(surroundings.folder, expandTilde(unescaped, surroundings.variables));
};

export const DEFAULT_LOCK_DIR = '~/.ccloop-account-locks';

/** AI Dispatcher's default means ccloop's, so that workers that state it and workers that do not still take turns. */
export const lockDir: ValueType<string> = (written, surroundings) => {
  const inHome = (folder: string) => expandTilde(folder, surroundings.variables);
  const dir = path(written, surroundings);
  return dir === inHome('~/.ai-dispatcher-account-locks') ? inHome(DEFAULT_LOCK_DIR) : dir;
};

export const words: ValueType<string[]> = (written, { variables, literal }) => {
  if (!literal) refuseSubstitution(outsideSingleQuotes(written));
  return splitWords(written, variables);
};

export const command: ValueType<string[]> = (written, { variables, folder, literal }) => {
  const [program = '', ...rest] = splitCommand(withoutCodexWrapper(written), variables);
  const startsShell = rest.some((word) => /^-[a-z]*c$/.test(word));
  if (!literal && !startsShell) refuseSubstitution(outsideSingleQuotes(written));
  return [program.includes('/') ? resolve(folder, program) : program, ...rest];
};

/** Labels and account names may hold spaces. */
export const list: ValueType<string[]> = (written, surroundings) => splitList(text(written, surroundings));

/** Logins and variables hold none, so spaces part them too. */
export const names: ValueType<string[]> = (written, surroundings) =>
  splitList(text(written, surroundings).replace(/\s+/g, ',')).map((name) => name.replace(/^@/, ''));

export const hosts: ValueType<string[]> = (written, surroundings) =>
  (names(written, surroundings) ?? []).map((item) => {
    if (!item.includes('://')) return item;
    throw new Error(`must be host names such as example.com, not addresses such as ${JSON.stringify(head(item, 60))}`);
  });

export const paths: ValueType<string[]> = (written, surroundings) =>
  splitList(text(written, surroundings)).flatMap(
    (item) => path(item, { ...surroundings, literal: true, bare: false }) ?? [],
  );

export const ports: ValueType<number[]> = (written, surroundings) =>
  splitList(text(written, surroundings).normalize('NFKC').replace(/\s+/g, ',')).map((item) => {
    if (/^\d{1,5}$/.test(item) && Number(item) >= 1 && Number(item) <= 65535) return Number(item);
    throw new Error(`must be port numbers from 1 to 65535, not ${JSON.stringify(head(item, 60))}`);
  });

export function splitList(items: string): string[] {
  const trimmed = items.split(/[,，、;；\n]/).map((item) => item.trim());
  return [...new Set(trimmed.filter(Boolean))];
}

export const flag = checked('true or false', (value) => {
  if (/^(?:true|yes|y|on|1|是)$/i.test(value)) return true;
  return /^(?:false|no|n|off|0|否)$/i.test(value) ? false : undefined;
});

export function oneOf<T extends string>(choices: readonly T[]): ValueType<T> {
  return checked(`one of ${choices.join(', ')}`, (value) =>
    choices.find((choice) => choice.toLowerCase() === value.toLowerCase()),
  );
}

export function count(least: number): ValueType<number> {
  return checked(`a whole number, ${least} or more`, (value) =>
    /^\d{1,9}$/.test(value) && Number(value) >= least ? Number(value) : undefined,
  );
}

/** Timers overflow a little past this. */
const MOST_SECONDS = 2_000_000;

export function seconds(least: number): ValueType<number> {
  return checked(`a number of seconds from ${least} to ${MOST_SECONDS}`, (value) =>
    /^\d+(?:\.\d+)?$/.test(value) && Number(value) >= least && Number(value) <= MOST_SECONDS
      ? Number(value)
      : undefined,
  );
}

export const usd = checked('an amount above 0, such as 12.50', readDollars);

function readDollars(value: string): number | undefined {
  const amount = Number(/^\$?(\d{1,9}(?:\.\d+)?)$/.exec(value)?.[1]);
  return amount > 0 ? amount : undefined;
}

export const timeOfDay = checked('a time of day, such as 08:00', readTimeOfDay);

export const hours: ValueType<string> = (written, surroundings) =>
  /^(?:always|0?0:00\s*-\s*24:00)$/i.test(written.normalize('NFKC').trim()) ? undefined : span(written, surroundings);

const span = checked('two different times of day, such as 22:00-07:00, or always', (value) => {
  const times = value.split(/\s*[-–—~〜]\s*/).map((time) => readTimeOfDay(time === '24:00' ? '0:00' : time));
  return times.length === 2 && times.every(Boolean) && times[0] !== times[1] ? times.join('-') : undefined;
});

function readTimeOfDay(value: string): string | undefined {
  return /^(?:[01]?\d|2[0-3]):[0-5]\d$/.test(value) ? value.padStart(5, '0') : undefined;
}

export const percentage = checked('a percentage from 0 to 99, such as 20', (value) =>
  /^\d\d? ?%?$/.test(value) ? Number.parseInt(value, 10) : undefined,
);

export const identifier = checked('letters, digits, dots, dashes and underscores', (value) =>
  /^[\p{L}\p{N}][\p{L}\p{N}._@-]{0,63}$/u.test(value) ? value : undefined,
);

export const repository = checked('owner/name', readRepository);

/** `owner/name`, given as that or as the repository's address. */
export function readRepository(value: string): string | undefined {
  const address = /^(?:[a-z+]+:\/\/[^/]+\/|[\w.-]+@[\w.-]+:|github\.com[/:])?([\w-]+\/[\w.-]+?)(?:\.git)?\/?$/i;
  return address.exec(value)?.[1];
}

export const branch = checked("a branch's name", (value) =>
  /^-|\.\.|[\s~^:?*[\\]/.test(value) ? undefined : value.replace(/^refs\/heads\//, ''),
);

/** An address may hold a password, so it is read as a secret. Unlike a token it has no other source to fall back on. */
export function url(...schemes: string[]): ValueType<string> {
  const read: ValueType<string> = (written, surroundings) => {
    const value = isOneReference(written) ? text(written, surroundings) : secret(written, surroundings);
    if (!value || (URL.canParse(value) && schemes.includes(new URL(value).protocol.slice(0, -1)))) return value;
    throw new Error(`must be an address that starts with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`);
  };
  read.isSecret = true;
  return read;
}

/** An address that paths are added to. */
export const baseUrl: ValueType<string> = (written, surroundings) =>
  url('https', 'http')(written, surroundings)?.replace(/\/$/, '');

function checked<T>(expected: string, read: (value: string) => T | undefined): ValueType<T> {
  return (written, surroundings) => {
    const value = read(text(written, surroundings).normalize('NFKC').trim());
    if (value === undefined) throw new Error(`must be ${expected}, not ${JSON.stringify(head(written, 60))}`);
    return value;
  };
}

function refuseSubstitution(written: string): void {
  if (runsCommand(written)) throw new Error('runs a command, but this file is never executed: write the value out');
}

function outsideSingleQuotes(written: string): string {
  return written.replace(/("[^"]*")|'[^']*'/g, '$1');
}

export function runsCommand(written: string): boolean {
  return /\$\(|^`/.test(written);
}
