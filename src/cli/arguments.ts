import { resolve } from 'node:path';
import { InvalidArgumentError } from 'commander';
import type { ValueType } from '../config/value-types.ts';
import { expandTilde } from '../storage/home.ts';
import { messageOf } from '../text/errors.ts';
import { readDuration } from '../text/time.ts';
import type { Context } from './command.ts';

/** Reads an argument by the rule of the setting that it stands for. */
export function like<T>(type: ValueType<T>, { env, cwd }: Context): (written: string) => T | undefined {
  return (written) => {
    try {
      return type(written, { variables: env, literal: true, folder: cwd });
    } catch (error) {
      throw new InvalidArgumentError(`It ${messageOf(error)}.`);
    }
  };
}

export function folder({ env, cwd }: Context): (written: string) => string {
  return (written) => resolve(cwd, expandTilde(written, env));
}

/** Reads `12h` as the time that long ago. */
export function timeAgo(written: string): number {
  const duration = readDuration(written);
  if (duration === undefined) throw new InvalidArgumentError('It must be a length of time, such as 90m, 12h or 2d.');
  return Math.max(0, Date.now() - duration);
}
