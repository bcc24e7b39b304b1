import { join, relative } from 'node:path';
import type { Mount, Rule } from './access.ts';
import { contains, parentsOf, statOf } from './links.ts';

/** The rows that have an effect, outermost first. Both kinds of sandbox are made from this. */
export class Table {
  readonly #rows = new Map<string, Rule>();

  constructor(rules: readonly Rule[]) {
    const latest = new Map(rules.map((rule) => [rule.path, rule]));
    for (const rule of [...latest.values()].sort((a, b) => a.path.length - b.path.length)) {
      if (this.#hasEffect(rule)) this.#rows.set(rule.path, rule);
    }
  }

  get rows(): Rule[] {
    return [...this.#rows.values()];
  }

  /** The mount in which the path lies. */
  above(path: string): Mount | undefined {
    return parentsOf(path)
      .map((parent) => this.#rows.get(parent))
      .find(isMount);
  }

  /** What a program can do with the machine's own file at this real path. */
  allows(path: string): 'read' | 'write' | undefined {
    const row = this.#rows.get(path) ?? this.above(path);
    return showsMachine(row) && !row.source ? row.kind : undefined;
  }

  /** Where a row's path is outside, if it lies in a private folder that is kept. */
  privateEntryOf({ path }: Rule): { folder: string; name: string } | undefined {
    const above = this.above(path);
    if (above?.kind !== 'private' || !above.source) return undefined;
    return { folder: above.source, name: relative(above.path, path) };
  }

  #hasEffect(rule: Rule): boolean {
    const above = this.above(rule.path);
    if (rule.kind === 'file') return this.privateEntryOf(rule) !== undefined;
    if (!showsMachine(above)) return rule.kind !== 'hide' && !this.#liesBehindLink(rule.path);
    if (rule.kind === 'link') return false;
    if (rule.kind === above.kind && !rule.source && !above.source) return false;
    // A mount point that is missing would have to be made among the machine's files.
    return statOf(join(sourceOf(above), relative(above.path, rule.path))) !== undefined;
  }

  #liesBehindLink(path: string): boolean {
    return this.rows.some((row) => row.kind === 'link' && contains(row.path, path));
  }
}

export function isMount(rule: Rule | undefined): rule is Mount {
  return rule !== undefined && rule.kind !== 'link' && rule.kind !== 'file';
}

export function sourceOf(mount: Mount): string {
  return mount.source ?? mount.path;
}

export function isFolder(mount: Mount): boolean {
  return mount.kind === 'private' || (statOf(sourceOf(mount))?.isDirectory() ?? false);
}

function showsMachine(rule: Rule | undefined): rule is Mount & { kind: 'read' | 'write' } {
  return rule?.kind === 'read' || rule?.kind === 'write';
}
