import { gunzipSync } from 'node:zlib';
import { fileTypeFromBuffer } from 'file-type';
import { hasCode, messageOf } from '../text/errors.ts';
import { head } from '../text/words.ts';
import { MAX_CHARACTERS, MAX_UNPACKED_BYTES, TOO_LARGE_UNPACKED } from './limits.ts';
import { imageReader } from './ocr.ts';
import { readPdf } from './pdf.ts';
import { readPlainText } from './plain-text.ts';

type Reader = (bytes: Buffer, scratch: string) => Promise<string>;

const PDF = 'application/pdf';
const OFFICE = 'application/vnd.openxmlformats-officedocument';
const UNKNOWN =
  'it is no image, PDF, Word or Excel file, and as text it is damaged or not clearly UTF-8, UTF-16, GBK, Big5, Shift JIS or ISO-2022-JP';
const readImage: Reader = (bytes, scratch) => imageReader(scratch)(bytes);

const READERS: Record<string, Reader> = {
  [PDF]: (bytes, scratch) => readPdf(bytes, imageReader(scratch)),
  [`${OFFICE}.wordprocessingml.document`]: async (bytes) => (await import('./office.ts')).readWord(bytes),
  [`${OFFICE}.spreadsheetml.sheet`]: async (bytes) => (await import('./office.ts')).readExcel(bytes),
  ...Object.fromEntries(['png', 'jpeg', 'gif', 'webp', 'bmp', 'tiff'].map((format) => [`image/${format}`, readImage])),
};

/** A gzip file counts as the file inside it. What this throws says why there is no text. */
export async function readAttachment(file: Buffer, scratch: string): Promise<{ type: string; text: string }> {
  const bytes = (await typeOf(file)) === 'application/gzip' ? unpack(file) : file;
  const type = await typeOf(bytes);
  // Text wins over a signature as weak as BMP's, which is the two letters BM.
  const plain = type === PDF ? undefined : readPlainText(bytes);
  if (plain) return plain;
  if (!type) throw new Error(UNKNOWN);
  const read = READERS[type];
  if (!read) throw new Error(`no text can be read from ${type}`);
  try {
    return { type, text: head((await read(bytes, scratch)).trim(), MAX_CHARACTERS) };
  } catch (error) {
    throw new Error(`cannot read this ${type}: ${messageOf(error)}`);
  }
}

async function typeOf(bytes: Buffer): Promise<string | undefined> {
  return (await fileTypeFromBuffer(bytes))?.mime;
}

function unpack(bytes: Buffer): Buffer {
  try {
    return gunzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES });
  } catch (error) {
    throw new Error(
      hasCode(error, 'ERR_BUFFER_TOO_LARGE') ? TOO_LARGE_UNPACKED : `cannot unpack it: ${messageOf(error)}`,
    );
  }
}
