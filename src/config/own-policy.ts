// The user's own policy is an untracked file in the workdir. Git ignores it, and so replaces it without asking when a
// pull or a checkout brings a committed one. The state dir therefore keeps it too.
import { copyFileSync, existsSync, linkSync, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readLossyText } from '../storage/files.ts';
import { hasCode } from '../text/errors.ts';
import { readAssignments } from './env-file.ts';
import { askAboutPolicy, findPolicy, gitDirOf, type Policy, type Repository } from './policy.ts';
import { POLICY_FILES, type PolicyText, SAVED_POLICY } from './settings.ts';

export interface Policies {
  policy?: Policy;
  /** The user's own, where git or the project's policy has taken its place. */
  displaced?: PolicyText;
}

/** Unless `readOnly`, this also brings the state dir's copy up to date. */
export async function findPolicies(
  repository: Repository,
  { workdir, stateDir, readOnly }: { workdir: string; stateDir: string; readOnly: boolean },
): Promise<Policies> {
  const git = (...args: string[]) => askAboutPolicy(args, workdir, repository.env ?? {});
  const policy = await findPolicy(repository, workdir);
  const present = POLICY_FILES.flatMap((name) => {
    const text = readLossyText(join(workdir, name));
    return text === undefined ? [] : { name, text };
  });
  // Git writes files before it lists them in the index. Until it has, a committed policy looks like the user's.
  const isGitBusy = existsSync(join(gitDirOf(workdir), 'index.lock'));
  const tracked = present.length > 0 ? (await git('ls-files', '--', ...POLICY_FILES)).split('\n') : [];
  const own = present.find(({ name }) => !tracked.includes(name));

  if (own && !isGitBusy) {
    const file = join(workdir, own.name);
    if (!readOnly) saveOwnPolicy(file, own.text, stateDir);
    const isInForce = policy?.source === 'workdir' && policy.name === own.name;
    return { policy, displaced: isInForce ? undefined : { name: file, text: own.text } };
  }

  const name = join(stateDir, SAVED_POLICY);
  const text = readLossyText(name);
  if (text === undefined) return { policy };
  // If no commit has ever held a policy, it was the user who removed the file, and not git.
  const isNeeded = policy
    ? addsTo(policy, { name, text })
    : (await git('rev-list', '--all', '--max-count=1', '--', ...POLICY_FILES)) !== '';
  if (isNeeded) return { policy, displaced: { name, text } };
  if (!readOnly && !isGitBusy) rmSync(name, { force: true });
  return { policy };
}

/**
 * Saves the file, unless it has stopped holding `text`. A hard link also keeps the edits that are made while no ccloop
 * runs, and git leaves it alone, since it removes a file before it writes another there.
 */
export function saveOwnPolicy(file: string, text: string, stateDir: string): void {
  const saved = join(stateDir, SAVED_POLICY);
  const draft = `${saved}.${process.pid}`;
  try {
    if (isSameFile(file, saved)) return;
    const isLinked = tryLink(realpathSync(file), draft);
    if (!isLinked && readLossyText(saved) === text) return;
    if (!isLinked) copyFileSync(file, draft);
    if (readLossyText(draft) === text) renameSync(draft, saved);
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

function isSameFile(a: string, b: string): boolean {
  const [first, second] = [statSync(a), statSync(b, { throwIfNoEntry: false })];
  return first.dev === second?.dev && first.ino === second.ino;
}

/** It fails between two file systems, and on some that have no links. */
function tryLink(file: string, link: string): boolean {
  try {
    linkSync(file, link);
    return true;
  } catch {
    return false;
  }
}

function addsTo(policy: PolicyText, own: PolicyText): boolean {
  const valuesOf = ({ name, text }: PolicyText) =>
    new Map(readAssignments(name, text).map(({ key, value }) => [key.toUpperCase(), value]));
  const project = valuesOf(policy);
  return [...valuesOf(own)].some(([key, value]) => project.get(key) !== value);
}
