import { mkdtemp, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { programPath } from '../processes/programs.ts';
import { type Environment, runProgram } from '../processes/spawn.ts';
import { messageOf } from '../text/errors.ts';
import { MINUTE } from '../text/time.ts';
import { head, tail } from '../text/words.ts';
import { MAX_BYTES, MAX_CHARACTERS } from './limits.ts';

export type Extracted = { type: string; text: string } | { failure: string };

const PDF = 'application/pdf';
const READ_IN_CHILD = [PDF, 'image/png', 'image/jpeg', 'image/gif', 'image/webp', 'image/bmp', 'image/tiff'];

/** A file's media type, by its bytes, and the text in it. Never throws: a broken attachment fails nothing. */
export async function extractText(path: string, env: Environment, timeoutMs = 2 * MINUTE): Promise<Extracted> {
  try {
    const { size } = await stat(path);
    if (size === 0) return { failure: 'the file is empty' };
    if (size > MAX_BYTES) return { failure: `the file is over ${MAX_BYTES / 2 ** 20} MB` };
    const { fileTypeFromFile } = await import('file-type');
    const type = (await fileTypeFromFile(path))?.mime;

    const text = new TextDecoder().decode(await readFile(path));
    // Text wins over a signature as weak as BMP's, which is the two letters BM.
    const isText = type !== PDF && isReadable(text.slice(0, MAX_CHARACTERS));
    if (isText) return { type: 'text/plain', text: bothEnds(text.replaceAll('\r\n', '\n')) };
    if (type && READ_IN_CHILD.includes(type)) return await readInChild(resolve(path), type, env, timeoutMs);
    return { failure: type ? `no text can be read from ${type}` : 'the file is not an image, a PDF or UTF-8 text' };
  } catch (error) {
    return { failure: messageOf(error) };
  }
}

/** A long log says at its end what went wrong. */
function bothEnds(text: string): string {
  return text.length <= MAX_CHARACTERS ? text : head(text, MAX_CHARACTERS / 2) + tail(text, MAX_CHARACTERS / 2);
}

/** A log with a few stray bytes is still a log. */
function isReadable(text: string): boolean {
  return !text.includes('\0') && text.split('\ufffd').length - 1 <= text.length / 20;
}

/** OCR takes hundreds of megabytes, and a hostile file can hang either reader. */
async function readInChild(path: string, type: string, env: Environment, timeoutMs: number): Promise<Extracted> {
  const scratch = await mkdtemp(join(env.TMPDIR || tmpdir(), 'ccloop-attachment-'));
  try {
    const args = ['--max-old-space-size=1024', programPath('read-attachment'), type === PDF ? 'pdf' : 'image', path];
    const { ok, stderr } = await runProgram(process.execPath, args, { env: {}, cwd: scratch, timeoutMs });
    if (ok) return { type, text: await readFile(join(scratch, 'text'), 'utf8') };
    return { failure: `cannot read this ${type}: ${tail(stderr.trim().split('\n').at(-1) ?? '', 200)}` };
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
