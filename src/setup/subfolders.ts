// ccloop works on a whole repository, and reads a policy only at its root.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { POLICY_FILES } from '../config/settings.ts';
import { isWithin } from '../storage/paths.ts';
import { shellWord } from '../text/shell-word.ts';

/** The folders from this one up to the workdir's root, without the root, and relative to it. */
export function subfoldersUpFrom(folder: string, workdir: string): string[] {
  if (!existsSync(folder) || !existsSync(workdir)) return [];
  const [real, root] = [realpathSync(folder), realpathSync(workdir)];
  if (real === root || !isWithin(real, root)) return [];
  return [relative(root, real), ...subfoldersUpFrom(dirname(real), root)];
}

export function policiesIn(subfolders: string[], workdir: string): string[] {
  const files = subfolders.flatMap((folder) => POLICY_FILES.map((name) => join(folder, name)));
  return files.filter((file) => existsSync(join(workdir, file)));
}

export function unusedPolicy(file: string, stateDir: string): { detail: string; fix: string } {
  const example = `cd ${shellWord(dirname(file))} && npm test`;
  return {
    detail: `${file} is not used, so none of its commands run: ccloop reads a policy only at the repository's root.`,
    fix: `Put its lines in the root's policy or in ${join(stateDir, '.env')}. Commands start at the root, so write them like this: ${example}`,
  };
}
