// Nobody can be asked to save a log again, so here, unlike for settings, a detector names the encoding.
import { TextDecoder } from '@exodus/bytes/encoding.js';
import { chardet } from 'jschardet';
import { exactText } from '../storage/decode.ts';
import { head, tail } from '../text/words.ts';
import { MAX_CHARACTERS } from './limits.ts';

/**
 * By the detector's names, with the confidence that each needs. GBK's is low enough for a log with one short message.
 * One-byte encodings are left out, because it often takes one for another.
 */
const OLDER_ENCODINGS: Record<string, { name: string; needs: number }> = {
  gb18030: { name: 'GB18030', needs: 0.02 },
  big5hkscs: { name: 'Big5', needs: 0.1 },
  cp932: { name: 'Shift_JIS', needs: 0.03 },
  shift_jis_2004: { name: 'Shift_JIS', needs: 0.03 },
  iso2022_jp_2: { name: 'ISO-2022-JP', needs: 0.1 },
};
// biome-ignore lint/suspicious/noControlCharactersInRegex: ISO-2022-JP puts its words between two escape codes
const WORD_BEYOND_ASCII = /[a-zA-Z]{0,12}[\x80-\xff][@-~\x80-\xff]*|\x1b\$[@B][!-~]*\x1b\([BJ]/g;
const MOST_WORDS = 20_000;
/** Japanese names in EUC-JP rate much like GBK. In fewer bytes than this, so does most Chinese. */
const EUC_JP = { name: 'euc_jis_2004', lead: 2.5, fromBytes: 25 };

/** Nothing unless every byte is text. The type names an older encoding, so that the agent can open the file too. */
export function readPlainText(bytes: Buffer): { type: string; text: string } | undefined {
  const encoding = olderEncodingOf(bytes);
  // Node's own decoder turns Big5's Hong Kong characters into private ones.
  const text = exactText(bytes, encoding, TextDecoder);
  if (text === undefined) return undefined;
  const type = encoding ? `text/plain, read as ${encoding}, its likeliest encoding` : 'text/plain';
  return { type, text: bothEnds(text.replaceAll('\r\n', '\n')) };
}

function olderEncodingOf(bytes: Buffer): string | undefined {
  const sample = sampleOf(bytes);
  const options = { encodingEra: chardet.EncodingEra.MODERN_WEB, compatNames: false, ignoreThreshold: true };
  const [best, ...others] = chardet.detectAll(sample, options);
  const older = OLDER_ENCODINGS[best?.encoding ?? ''];
  if (!best || !older) return undefined;
  const rival = sample.length < EUC_JP.fromBytes ? undefined : others.find(({ encoding }) => encoding === EUC_JP.name);
  return best.confidence >= Math.max(older.needs, EUC_JP.lead * (rival?.confidence ?? 0)) ? older.name : undefined;
}

/** Given a whole log, the detector would judge by its English. */
function sampleOf(bytes: Buffer): Buffer {
  const words: string[] = [];
  for (const [word] of bytes.toString('latin1').matchAll(WORD_BEYOND_ASCII)) if (words.push(word) === MOST_WORDS) break;
  return Buffer.from(words.join(''), 'latin1');
}

/** A long log says at its end what went wrong. */
function bothEnds(text: string): string {
  return text.length <= MAX_CHARACTERS ? text : head(text, MAX_CHARACTERS / 2) + tail(text, MAX_CHARACTERS / 2);
}
