import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Environment, runProgram } from '../processes/spawn.ts';
import { type Decode, decodeLossy } from '../storage/decode.ts';
import { readLossyText } from '../storage/files.ts';
import { MINUTE } from '../text/time.ts';
import { POLICY_FILES } from './settings.ts';

export interface Policy {
  name: string;
  text: string;
  source: 'default branch' | 'workdir';
}

export interface Repository {
  readOnDefaultBranch(path: string, decode: Decode): Promise<string | undefined>;
  env?: Environment;
}

/** The project's policy: from the default branch, else from the workdir, and never from a task's branch. */
export async function findPolicy(workspace: Repository, workdir: string): Promise<Policy | undefined> {
  for (const name of POLICY_FILES) {
    const text = await workspace.readOnDefaultBranch(name, decodeLossy);
    if (text !== undefined) return { name, text, source: 'default branch' };
  }
  for (const name of POLICY_FILES) {
    const text = readLossyText(join(workdir, name));
    if (text === undefined || (await comesFromTaskBranch(name, workdir, workspace.env ?? {}))) continue;
    return { name, text, source: 'workdir' };
  }
  return undefined;
}

async function comesFromTaskBranch(name: string, workdir: string, env: Environment): Promise<boolean> {
  // HEAD is read as a file, so that an idle tick starts no process.
  if (!readLossyText(join(gitDirOf(workdir), 'HEAD'))?.startsWith('ref: refs/heads/ai/')) return false;
  return (await askAboutPolicy(['ls-files', '--', name], workdir, env)) !== '';
}

export async function askAboutPolicy(gitArgs: string[], workdir: string, env: Environment): Promise<string> {
  const { ok, stdout, stderr } = await runProgram('git', gitArgs, { env, cwd: workdir, timeoutMs: MINUTE });
  if (!ok) throw new Error(`Cannot tell where the policy in ${workdir} comes from: ${stderr.trim()}`);
  return stdout;
}

export function gitDirOf(workdir: string): string {
  const dotGit = join(workdir, '.git');
  if (!statSync(dotGit, { throwIfNoEntry: false })?.isFile()) return dotGit;
  return resolve(workdir, (readLossyText(dotGit) ?? '').replace('gitdir:', '').trim());
}
