import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { Environment } from './spawn.ts';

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
