import { lstatSync, readdirSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Rule } from './access.ts';

const MOST_LINKS = 40;

export interface Resolved {
  real: string;
  /** The links on the way there. They are made again inside, so that the path works as it was written. */
  links: Rule[];
}

/** Nothing if the path leads nowhere. */
export function resolveLinks(path: string): Resolved | undefined {
  // Every git call in a task's folder asks this of many paths, and few of them have a link.
  if (orNothing(() => realpathSync.native(path)) === path) return { real: path, links: [] };
  const links: Rule[] = [];
  const ahead = path.split('/');
  let real = '/';
  for (let name = ahead.shift(); name !== undefined; name = ahead.shift()) {
    const next = join(real, name);
    const stats = orNothing(() => lstatSync(next, { throwIfNoEntry: false }));
    if (!stats || links.length > MOST_LINKS) return undefined;
    if (stats.isSymbolicLink()) {
      const target = readlinkSync(next);
      links.push({ kind: 'link', path: next, target });
      ahead.unshift(...target.split('/'));
      if (target.startsWith('/')) real = '/';
    } else {
      real = next;
    }
  }
  return { real, links };
}

export function realOf(path: string): string {
  return resolveLinks(path)?.real ?? path;
}

/** The rows that show a path, if it exists. */
export function open(kind: 'read' | 'write', path: string): Rule[] {
  const found = resolveLinks(path);
  return found ? [...found.links, { kind, path: found.real }] : [];
}

/** Compares the text only, so both paths must be real ones. */
export function contains(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? '/' : `${folder}/`);
}

/** The folders above a path, the nearest first. */
export function parentsOf(path: string): string[] {
  return path === dirname(path) ? [] : [dirname(path), ...parentsOf(dirname(path))];
}

export function statOf(path: string): Stats | undefined {
  return orNothing(() => statSync(path, { throwIfNoEntry: false }));
}

export function entriesOf(folder: string): string[] {
  return (orNothing(() => readdirSync(folder)) ?? []).map((name) => join(folder, name));
}

/** What this user cannot look at cannot be shown to a run either. */
export function orNothing<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
