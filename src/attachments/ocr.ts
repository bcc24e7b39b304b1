import { symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { Worker } from 'tesseract.js';
import { MAX_PIXELS } from './limits.ts';

const LANGUAGES = ['chi_sim', 'eng'];
const CHINESE = String.raw`[\p{Script=Han}\u3001-\u303f\uff01-\uff5e]`;
const SPACE_IN_CHINESE = new RegExp(`(?<=${CHINESE}) +(?=${CHINESE})`, 'gu');

/** Reads English and Chinese from images. The engine starts with the first, and lives until the process exits. */
export function imageReader(scratch: string): (image: Buffer) => Promise<string> {
  let engine: Promise<Worker> | undefined;
  return async (image) => {
    if (pixelsOfPng(image) > MAX_PIXELS) throw new Error(`it has over ${MAX_PIXELS / 1e6} million pixels`);
    engine ??= startEngine(scratch);
    const { data } = await (await engine).recognize(image);
    return data.text.replace(SPACE_IN_CHINESE, '');
  };
}

/** The engine wants all languages in one folder. It gets links, and no cache, so the package may be read-only. */
async function startEngine(scratch: string): Promise<Worker> {
  const packages = createRequire(import.meta.url);
  for (const language of LANGUAGES) {
    const file = `${language}.traineddata.gz`;
    symlinkSync(packages.resolve(`@tesseract.js-data/${language}/4.0.0_best_int/${file}`), join(scratch, file));
  }
  const { createWorker, OEM } = await import('tesseract.js');
  // With no handler, a failure is also thrown where nothing can catch it.
  return createWorker(LANGUAGES, OEM.LSTM_ONLY, { langPath: scratch, cacheMethod: 'none', errorHandler: () => {} });
}

/** A small PNG can unpack to gigabytes. Other formats are bounded by the engine's memory and the deadline. */
function pixelsOfPng(image: Buffer): number {
  const isPng = image.length >= 24 && image.toString('latin1', 12, 16) === 'IHDR';
  return isPng ? image.readUInt32BE(16) * image.readUInt32BE(20) : 0;
}
