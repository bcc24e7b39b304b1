// How a delivered branch stands against the branch that it should aim at, and what follows from that.
import * as z from 'zod';
import { head } from '../text/words.ts';

export const DiffSize = z.object({ files: z.number(), added: z.number(), removed: z.number() });
export type DiffSize = z.infer<typeof DiffSize>;

export const BranchCheck = z.object({
  head: z.string(),
  target: z.string(),
  /** Stands for the commits of the target. An update is tried once for each. */
  targetKey: z.string(),
  /** The commit of its parents that it was last built on. */
  builtOn: z.string().optional(),
  /** Its parents that are not merged yet. */
  parents: z.array(z.object({ id: z.string(), ref: z.string() })),
  size: DiffSize.optional(),
  /** The commit of the base branch that has its work. */
  mergedAs: z.string().optional(),
  conflicts: z.array(z.string()).optional(),
  /** Whether a parent has changed or was squashed, so that it must take in the target although nothing conflicts. */
  isBehind: z.boolean().optional(),
  /** Why it cannot be checked, or cannot follow its parents. */
  problem: z.string().optional(),
});
export type BranchCheck = z.infer<typeof BranchCheck>;

export function conflictText(other: string, files: string[]): string {
  const more = files.length > 3 ? ` and ${files.length - 3} more` : '';
  return `conflicts with ${other}${files.length > 0 ? ` in ${head(files.slice(0, 3).join(', '), 200)}${more}` : ''}`;
}
