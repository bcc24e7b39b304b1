// Which versions of files, in commits that are not published yet, must not be pushed.
import { randomUUID } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { type Git, joinLines, splitZ } from './git.ts';
import { largeFileOf } from './lfs.ts';
import type { Mirror } from './mirror.ts';
import { gainsSecret, holdsOwnSecret, LARGEST_FILE, leadsOutside } from './scan.ts';
import { isAmong } from './status.ts';

const [ABSENT, LINK, SUBMODULE] = ['000000', '120000', '160000'];

/** As git lists a file. Mode 000000 stands for none. */
interface Version {
  mode: string;
  blob: string;
}

interface Edit {
  path: string;
  from: Version;
  to: Version;
  /** Its path before, which differs if it moved. */
  origin: string;
  /** Whether it is a merge's, and the sides had different versions. */
  joins: boolean;
}

export interface Violation extends Edit {
  /** The last version before it that passes. */
  from: Version;
}

/**
 * `commits` are oldest first. What the commits that they build on already held passes under any name. Nothing may be
 * added at or under the `forbidden` paths.
 */
export async function violationsIn(
  mirror: Mirror,
  commits: string[],
  builtOn: string[],
  forbidden: string[],
): Promise<Violation[]> {
  const { git } = mirror;
  const violations: Violation[] = [];
  let inherited: string[] | undefined;
  for await (const { text, ...edit } of withTexts(git, await editsIn(git, commits))) {
    const earlier = violations.find(({ path, to }) => path === edit.origin && to.blob === edit.from.blob);
    const judged = { ...edit, from: earlier?.from ?? edit.from, joins: edit.joins || !!earlier?.joins };
    const isForbidden = judged.from.mode === ABSENT && isAmong(edit.path, forbidden);
    if (!isForbidden && (await passes(mirror, judged, text, builtOn))) continue;
    inherited ??= await Promise.all(builtOn.map((commit) => git.run(['ls-tree', '-r', '--full-tree', commit])));
    if (!inherited.some((tree) => tree.includes(edit.to.blob))) violations.push(judged);
  }
  return violations;
}

async function passes(
  mirror: Mirror,
  { path, from, to }: Edit,
  text: string | undefined,
  builtOn: string[],
): Promise<boolean> {
  const { git, scanRules } = mirror;
  const isAllowed = scanRules.allows(path);
  if (text === undefined) {
    const wasHuge = from.mode !== ABSENT && Number(await git.line(['cat-file', '-s', from.blob])) > LARGEST_FILE;
    return (isAllowed || wasHuge) && !(await holdsOwnSecret(git, to.blob, scanRules));
  }
  if (to.mode === LINK && !isAllowed) return !leadsOutside(path, text);
  return !(await gainsSecret(git, { path, text: contentOf(mirror, text) }, builtOn, scanRules));
}

/** A pointer is pushed together with its large file. */
function contentOf(mirror: Mirror, text: string): string {
  const path = largeFileOf(mirror, text);
  const size = path ? statSync(path, { throwIfNoEntry: false })?.size : undefined;
  return path && size && size <= LARGEST_FILE ? readFileSync(path, 'utf8') : text;
}

/** Of a merge, only what differs from all of its parents. */
async function editsIn(git: Git, commits: string[]): Promise<Edit[]> {
  const args = ['diff-tree', '--stdin', '--no-commit-id', '--root', '-r', '-c', '-M', '--raw', '--no-abbrev', '-z'];
  const fields = splitZ(await git.run(args, { input: joinLines(commits) }));
  const edits: Edit[] = [];
  for (let at = 0; at < fields.length; ) {
    // The modes, parents' first, then the blobs in the same order, then a status. A move has two paths.
    const words = (fields[at++] ?? '').replace(/^:+/, '').split(' ');
    const origin = fields[at++] ?? '';
    const path = /^R\d/.test(words.at(-1) ?? '') ? (fields[at++] ?? '') : origin;
    const sides = (words.length - 1) / 2;
    const version = (side: number): Version => ({ mode: words[side] ?? ABSENT, blob: words[sides + side] ?? '' });
    const to = version(sides - 1);
    const joins = new Set(words.slice(sides, -2)).size > 1;
    if (to.mode !== ABSENT && to.mode !== SUBMODULE) edits.push({ path, origin, from: version(0), to, joins });
  }
  return edits;
}

/** Reads many blobs with one git, but no more than fit in memory. A huge one gets no text. */
async function* withTexts(git: Git, edits: Edit[]): AsyncGenerator<Edit & { text?: string }> {
  const read = (option: string, some: Edit[]) =>
    git.run(['cat-file', option], { input: joinLines(some.map(({ to }) => to.blob)) });
  const sizes = (await read('--batch-check=%(objectsize)', edits)).split('\n').map(Number);
  const header = randomUUID();
  for (let start = 0, end = 0; start < edits.length; start = end) {
    let bytes = sizes[end++] ?? 0;
    while (end < edits.length && bytes + (sizes[end] ?? 0) <= LARGEST_FILE) bytes += sizes[end++] ?? 0;
    const batch = edits.slice(start, end);
    const texts = bytes > LARGEST_FILE ? [] : (await read(`--batch=${header}`, batch)).split(`${header}\n`);
    yield* batch.map((edit, at) => ({ ...edit, text: texts[at + 1]?.slice(0, -1) }));
  }
}
