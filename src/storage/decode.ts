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

/** Nothing unless every byte is text. An attachment has a detector's `encoding`, which counts if there is no mark. */
export function exactText(bytes: Uint8Array, encoding?: string, Decoder = TextDecoder): string | undefined {
  try {
    const text = new Decoder(getBOMEncoding(bytes) ?? encoding, { fatal: true }).decode(bytes);
    return text.includes('\0') ? undefined : text;
  } catch {
    return undefined;
  }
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
