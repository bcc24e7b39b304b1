// Where a file's bytes become text. As in the WHATWG Encoding Standard, a byte order mark names the encoding, and
// without one it is UTF-8. Nothing is guessed: detectors mistake short files, and an instruction must not be misread.
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { Refusal } from '../text/errors.ts';

/** `name` is for messages. */
export type Decode = (bytes: Uint8Array, name: string) => string;

/** The exact text, or a refusal that names the file. */
export const decodeText: Decode = (bytes, name) => {
  const text = exactText(bytes);
  if (text === undefined) throw notText(name);
  return text;
};

/** Never fails: a byte that is not text becomes U+FFFD. For what a crash may have torn, or only a part of which counts. */
export const decodeLossy: Decode = (bytes) => new TextDecoder(getBOMEncoding(bytes) ?? undefined).decode(bytes);

/** For an attachment, whose encoding a detector has named. It may end in half a character, as a log that was cut does. */
export function decodeAs(bytes: Uint8Array, encoding?: string): string | undefined {
  return exactText(bytes, encoding, { stream: true });
}

/** Text to add to the end of these bytes, in their encoding. */
export function encodeLike(bytes: Uint8Array, text: string): Buffer {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  if (encoding === 'utf-8') return Buffer.from(text);
  return encoding === 'utf-16le' ? Buffer.from(text, 'utf16le') : Buffer.from(text, 'utf16le').swap16();
}

export function notText(name: string): Refusal {
  return new Refusal(`${name} is not UTF-8 text, nor UTF-16 with a byte order mark. Save the file as UTF-8.`);
}

function exactText(bytes: Uint8Array, encoding?: string, options?: { stream: boolean }): string | undefined {
  try {
    const text = new TextDecoder(getBOMEncoding(bytes) ?? encoding, { fatal: true }).decode(bytes, options);
    return text.includes('\0') ? undefined : text;
  } catch {
    return undefined;
  }
}
