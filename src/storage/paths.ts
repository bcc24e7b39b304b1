import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';

export function isSameFolder(a: string, b: string): boolean {
  return canonical(a) === canonical(b);
}

/** Whether `path` is the folder or lies somewhere below it. */
export function isWithin(path: string, folder: string): boolean {
  return `${canonical(path)}${sep}`.startsWith(`${canonical(folder)}${sep}`);
}

function canonical(path: string): string {
  const absolute = resolve(path);
  return existsSync(path) ? realpathSync(path) : join(canonical(dirname(absolute)), basename(absolute));
}
