import { TRANSFER } from './clone.ts';
import { FETCH, joinLines, splitLines } from './git.ts';
import { COPY, type Mirror } from './mirror.ts';

/** A treeless clone learns of its missing files only once it has their folders. */
const MOST_ROUNDS = 3;

/** A task cannot reach the remote, so what a partial clone lacks to check these commits out is fetched beforehand. */
export async function fetchMissingObjects({ git, clone, template }: Mirror, commits: string[]): Promise<void> {
  const patterns = template.info['sparse-checkout'];
  const sparse = patterns && (await git.line(['hash-object', '-w', '--stdin'], { input: patterns }));
  const list = [
    'rev-list',
    '--objects',
    '--no-walk',
    '--missing=print',
    ...(sparse ? [`--filter=sparse:oid=${sparse}`] : []),
  ];
  const fetch = ['-c', 'fetch.negotiationAlgorithm=noop', ...FETCH, '--no-tags', '--filter=blob:none', '--stdin'];

  for (let round = 0; round < MOST_ROUNDS; round++) {
    const objects = splitLines(await git.run([...list, '--stdin'], { input: joinLines(commits) }));
    const missing = objects.filter((line) => line.startsWith('?')).map((line) => line.slice(1));
    if (missing.length === 0) return;
    const input = joinLines(missing);
    await clone.alone(() => clone.git.run([...fetch, 'origin'], { ...TRANSFER, input }));
    await git.run([...fetch, 'clone'], { ...COPY, input });
  }
}
