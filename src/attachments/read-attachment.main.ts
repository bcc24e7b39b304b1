// read-attachment pdf|image FILE, in an empty folder. The text goes into the file `text` there, because both
// libraries print to stdout. The last line on stderr is the cause of a failure.
import { readFileSync, writeFileSync } from 'node:fs';
import { messageOf } from '../text/errors.ts';
import { head } from '../text/words.ts';
import { MAX_CHARACTERS } from './limits.ts';
import { imageReader } from './ocr.ts';
import { readPdf } from './pdf.ts';

function fail(error: unknown): never {
  console.error(messageOf(error));
  process.exit(1);
}

// tesseract.js throws from its worker's message handler.
process.on('uncaughtException', fail);

const [kind, path = ''] = process.argv.slice(2);
const readImage = imageReader(process.cwd());
const bytes = readFileSync(path);
const text = await (kind === 'pdf' ? readPdf(bytes, readImage) : readImage(bytes)).catch(fail);
writeFileSync('text', head(text.trim(), MAX_CHARACTERS));
process.exit(0);
