// What a run's commit holds, and what it lacks.
import { ignoredFiles } from './backups/ignored.ts';
import { untrackedRoots, withoutBulkFolders } from './bulk.ts';
import type { Checkout } from './checkout.ts';
import { statIn } from './contents.ts';
import { isOnlyHere, refsOf } from './keep.ts';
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
  /** Work that the commits rest on or leave behind, and that nobody else has. */
  warnings: string[];
}

export async function inspect(
  checkout: Checkout,
  base: string,
  commit: string,
  builtOn?: string[],
): Promise<Inspection> {
  const { mirror } = checkout;
  const start = await mirror.startOf(base);
  const range = `${start}...${commit}`;
  const [commits, isEmpty, conflicted, ignored] = await Promise.all([
    mirror.subjects(start, commit, builtOn),
    mirror.git.holds(['diff', '--quiet', '--no-ext-diff', '--no-textconv', '--ignore-submodules=none', range, '--']),
    filesWithMarkers(mirror.git, range),
    ignoredWork(checkout),
  ]);
  const warnings = await (isEmpty ? otherBranches(checkout, commit) : unpublishedSubmodules(checkout, range));
  return { commits, isEmpty, conflicted, ignored, warnings };
}

async function otherBranches({ mirror, task }: Checkout, commit: string): Promise<string[]> {
  const tips = await mirror.git.refs(`${refsOf(task)}/refs/heads`);
  const warnings: string[] = [];
  for (const [ref, tip] of tips) {
    if (tip.commit === commit || !(await isOnlyHere(mirror, tip.commit))) continue;
    warnings.push(
      `Commits on another branch are not delivered. The instance’s \`repository.git\` has them as \`${ref}\`.`,
    );
  }
  return warnings;
}

async function unpublishedSubmodules({ mirror, dir }: Checkout, range: string): Promise<string[]> {
  if (!statIn(dir, '.gitmodules')) return [];
  const changes = await mirror.git.run(['diff', '--raw', '--no-abbrev', '--ignore-submodules=none', range, '--']);
  const rescued = [...(await mirror.git.refs('refs/ccloop/rescued'))];
  return [...changes.matchAll(/^:\d+ 160000 \w+ (\w+) \w+\t(.*)$/gm)].flatMap(([, commit, path]) => {
    const [ref] = rescued.find(([, tip]) => tip.commit === commit) ?? [];
    return ref
      ? `The submodule \`${path}\` points at a commit that ccloop does not push. Unless its own remote has it, push \`${ref}\` there from the instance’s \`repository.git\`.`
      : [];
  });
}

async function ignoredWork(checkout: Checkout): Promise<string[]> {
  const { saved } = await ignoredFiles(checkout.git, checkout.notes.read().setUpAt);
  const given = new Set(checkout.givenFiles());
  const files = saved.filter((path) => !given.has(path));
  if (files.length === 0) return [];
  const sorted = withoutBulkFolders(files, await untrackedRoots(checkout.git), MOST_NAMED);
  return [...sorted.files, ...sorted.bulk];
}
