import { splitLines } from './git.ts';
import { fetchLargeFiles, hasLargeFiles } from './lfs.ts';
import type { Mirror } from './mirror.ts';
import { fetchMissingObjects } from './partial.ts';

/** Gets the mirror all that it takes to check out, merge and rebase these commits and their base with no network. */
export async function provide(mirror: Mirror, base: string, ...tips: string[]): Promise<void> {
  const commitsIn = async (rangeOf: (tip: string) => string): Promise<string[]> => {
    const listed: string[] = [];
    for (const tip of tips)
      listed.push(...splitLines(await mirror.git.run(['rev-list', '--boundary', rangeOf(tip), '--'])));
    return [...new Set([base, ...tips, ...listed.map((line) => line.replace('-', ''))])];
  };
  // A rebase reads the base's newer commits too, though it checks none of them out.
  if (mirror.template.partialFilter) await fetchMissingObjects(mirror, await commitsIn((tip) => `${base}...${tip}`));
  if (await hasLargeFiles(mirror, [base, ...tips]))
    await fetchLargeFiles(mirror, await commitsIn((tip) => `${base}..${tip}`));
}
