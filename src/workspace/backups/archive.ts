import { mkdirSync } from 'node:fs';
import { type Environment, runProgram } from '../../processes/spawn.ts';
import { MINUTE } from '../../text/time.ts';
import { tail } from '../../text/words.ts';
import { digestOf } from '../contents.ts';
import { joinZ } from '../git.ts';
import type { SavedFile } from './manifest.ts';

export function pack(archive: string, root: string, files: readonly SavedFile[], env: Environment): Promise<void> {
  const names = joinZ(files.map(({ path }) => `./${path}`));
  return tar(['-c', '-f', archive, '--no-recursion', '--null', '-T', '-'], root, env, names);
}

/** Unpacks into a new folder, and throws unless each of the files came out as it went in. */
export async function unpack(
  archive: string,
  to: string,
  files: readonly SavedFile[],
  env: Environment,
): Promise<void> {
  mkdirSync(to, { recursive: true });
  await tar(['-x', '-p', '-f', archive], to, env);
  for (const { path, digest } of files) {
    if ((await digestOf(to, path)) !== digest) throw new Error(`${archive} does not hold a true copy of ${path}`);
  }
}

async function tar(args: string[], cwd: string, { PATH }: Environment, input?: string): Promise<void> {
  // COPYFILE_DISABLE keeps macOS from adding a ._ file for each one.
  const env = { PATH, COPYFILE_DISABLE: '1' };
  const { ok, stderr } = await runProgram('tar', args, { cwd, env, input, timeoutMs: 30 * MINUTE });
  if (!ok) throw new Error(`tar failed: ${tail(stderr.trim(), 1000)}`);
}
