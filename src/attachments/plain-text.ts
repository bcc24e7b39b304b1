// Nobody can be asked to save a log again, so here, unlike for settings, a detector names the encoding.
import { analyse } from 'chardet';
import { decodeAs, isValidAs } from '../storage/decode.ts';
import { head, tail } from '../text/words.ts';
import { MAX_CHARACTERS } from './limits.ts';

/**
 * What the detector chooses from; of two that it rates alike, the earlier. One-byte encodings are left out, since it
 * rates them by the English in a log and would prefer them for any with a few lines of Chinese.
 */
const ENCODINGS = ['UTF-8', 'UTF-16LE', 'UTF-16BE', 'GB18030', 'Big5', 'Shift_JIS'];
/** The detector takes half a second for a megabyte. This covers the ends of a file, which are all that is kept. */
const SAMPLE_BYTES = 64 * 1024;

/** Nothing if the bytes are not text. The type names an older encoding, so that the agent can open the file too. */
export function readPlainText(bytes: Buffer): { type: string; text: string } | undefined {
  const [{ name } = { name: 'UTF-8' }] = analyse(sampleOf(bytes))
    .filter((match) => ENCODINGS.includes(match.name) && isValidAs(bytes, match.name))
    .sort((a, b) => b.confidence - a.confidence || ENCODINGS.indexOf(a.name) - ENCODINGS.indexOf(b.name));
  const text = bothEnds(decodeAs(bytes, name).replaceAll('\r\n', '\n'));
  if (!isReadable(head(text, MAX_CHARACTERS / 2))) return undefined;
  return { type: name === 'UTF-8' ? 'text/plain' : `text/plain, read as ${name}`, text };
}

/** It is cut between lines, and so between characters. */
function sampleOf(bytes: Buffer): Buffer {
  if (bytes.length <= 2 * SAMPLE_BYTES) return bytes;
  const [start, end] = [bytes.subarray(0, SAMPLE_BYTES), bytes.subarray(-SAMPLE_BYTES)];
  return Buffer.concat([
    start.subarray(0, start.lastIndexOf('\n') + 1 || undefined),
    end.subarray(end.indexOf('\n') + 1),
  ]);
}

/** A long log says at its end what went wrong. */
function bothEnds(text: string): string {
  return text.length <= MAX_CHARACTERS ? text : head(text, MAX_CHARACTERS / 2) + tail(text, MAX_CHARACTERS / 2);
}

/** A log with a few stray bytes is still a log. */
function isReadable(text: string): boolean {
  return !text.includes('\0') && text.split('\ufffd').length - 1 <= text.length / 20;
}
