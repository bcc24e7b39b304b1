// What a run's commit holds, and what it lacks.
import { ignoredFiles } from './backups/ignored.ts';
import { untrackedRoots, withoutBulkFolders } from './bulk.ts';
import type { Checkout } from './checkout.ts';
import { filesWithMarkers } from './markers.ts';

/** A folder with more new files than this is named in their place. */
const MOST_NAMED = 10;

export interface Inspection {
  /** The subjects of the commits that the base lacks. */
  commits: string[];
  /** Whether they undo each other. */
  isEmpty: boolean;
  /** Files to which they add conflict markers. */
  conflicted: string[];
  /** What the agent wrote in the folder and git ignores. */
  ignored: string[];
}

export async function inspect(checkout: Checkout, base: string, commit: string): Promise<Inspection> {
  const { mirror } = checkout;
  const range = `${await mirror.startOf(base)}...${commit}`;
  const [commits, isEmpty, conflicted, ignored] = await Promise.all([
    mirror.subjects(base, commit),
    mirror.git.holds(['diff', '--quiet', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none', range, '--']),
    filesWithMarkers(mirror.git, range),
    ignoredWork(checkout),
  ]);
  return { commits, isEmpty, conflicted, ignored };
}

async function ignoredWork(checkout: Checkout): Promise<string[]> {
  const { saved } = await ignoredFiles(checkout.git, checkout.notes.read().setUpAt);
  const given = new Set(checkout.givenFiles());
  const files = saved.filter((path) => !given.has(path));
  if (files.length === 0) return [];
  const sorted = withoutBulkFolders(files, await untrackedRoots(checkout.git), MOST_NAMED);
  return [...sorted.files, ...sorted.bulk];
}
