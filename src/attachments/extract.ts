import { mkdtemp, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { programPath } from '../processes/programs.ts';
import { type Environment, runProgram } from '../processes/spawn.ts';
import { messageOf } from '../text/errors.ts';
import { MINUTE } from '../text/time.ts';
import { tail } from '../text/words.ts';
import { MAX_BYTES } from './limits.ts';

const Text = z.object({ type: z.string(), text: z.string() });
export type Extracted = z.infer<typeof Text> | { failure: string };

/** A file's media type, by its bytes, and the text in it. Never throws: a broken attachment fails nothing. */
export async function extractText(path: string, env: Environment, timeoutMs = 2 * MINUTE): Promise<Extracted> {
  try {
    const { size } = await stat(path);
    if (size === 0) return { failure: 'the file is empty' };
    if (size > MAX_BYTES) return { failure: `the file is over ${MAX_BYTES / 2 ** 20} MB` };
    return await readInChild(resolve(path), env, timeoutMs);
  } catch (error) {
    return { failure: messageOf(error) };
  }
}

/** OCR takes hundreds of megabytes, and a hostile file can hang a reader. */
async function readInChild(path: string, env: Environment, timeoutMs: number): Promise<Extracted> {
  const scratch = await mkdtemp(join(env.TMPDIR || tmpdir(), 'ccloop-attachment-'));
  try {
    const args = ['--max-old-space-size=1024', programPath('read-attachment'), path];
    const { ok, stderr } = await runProgram(process.execPath, args, { env: {}, cwd: scratch, timeoutMs });
    if (ok) return Text.parse(JSON.parse(await readFile(join(scratch, 'text.json'), 'utf8')));
    return { failure: tail(stderr.trim().split('\n').at(-1) ?? '', 200) };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
