import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { Environment } from '../processes/spawn.ts';

/** Where the shell would find the program. Links stay unresolved, because an upgrade moves their target. */
export function findProgram(name: string, env: Environment, cwd = '.'): string | undefined {
  const folders = name.includes('/') ? [''] : (env.PATH?.split(delimiter) ?? []);
  return folders.map((folder) => resolve(cwd, folder, name)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Whether the user's own arguments set one of these options. A default for it is then left out. */
export function setsOption(args: readonly string[], ...options: string[]): boolean {
  return args.some((arg) => options.some((option) => arg === option || arg.startsWith(`${option}=`)));
}

export function option(name: string, value: string | undefined): string[] {
  return value ? [name, value] : [];
}
