import type { Git } from './git.ts';

/** The files to which a change adds git's conflict markers. `change` is what `git diff` compares. */
export async function filesWithMarkers(git: Git, change: string): Promise<string[]> {
  const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--no-prefix', '--unified=0'];
  const diff = await git.run(['-c', 'core.quotePath=false', 'diff', ...plain, '-M', '-G^<{7} ', change, '--']);
  return diff
    .split(/^diff --git /m)
    .filter((file) => /^\+<{7} /m.test(file) && /^\+>{7} /m.test(file))
    .flatMap((file) => /^\+\+\+ (.*?)\t?$/m.exec(file)?.[1] ?? []);
}
