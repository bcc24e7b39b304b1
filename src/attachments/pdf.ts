import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type { PDFDocumentProxy, PDFPageProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { MAX_CHARACTERS, MAX_PAGES, MAX_PIXELS, MAX_SCANNED_PAGES } from './limits.ts';

/** About 200 dots an inch on A4. */
const SCAN_LONG_SIDE = 2400;

interface NodeCanvasFactory {
  create(width: number, height: number): { canvas: { toBuffer(type: 'image/png'): Buffer } };
}

export async function readPdf(bytes: Buffer, readImage: (image: Buffer) => Promise<string>): Promise<string> {
  const pdf = await open(bytes);
  let text = '';
  let scanned = 0;
  for (let number = 1; number <= pdf.numPages && text.length <= MAX_CHARACTERS; number++) {
    if (number > MAX_PAGES) return `${text}[The pages after ${MAX_PAGES} were not read.]`;
    const page = await pdf.getPage(number);
    const { items } = await page.getTextContent();
    const written = items.map((item) => ('str' in item ? `${item.str}${item.hasEOL ? '\n' : ''}` : '')).join('');
    if (written.trim()) text += `${written}\n\n`;
    else if (scanned++ < MAX_SCANNED_PAGES) text += `${await readImage(await draw(pdf, page))}\n`;
    else text += `[Page ${number} is a picture, and was not read.]\n`;
  }
  return text;
}

async function open(bytes: Buffer): Promise<PDFDocumentProxy> {
  const { getDocument, VerbosityLevel } = await import('pdfjs-dist/legacy/build/pdf.mjs');
  const folder = dirname(createRequire(import.meta.url).resolve('pdfjs-dist/package.json'));
  return getDocument({
    data: new Uint8Array(bytes),
    // Without these, Chinese in a font that the file does not embed is dropped in silence.
    cMapUrl: `${folder}/cmaps/`,
    cMapPacked: true,
    standardFontDataUrl: `${folder}/standard_fonts/`,
    wasmUrl: `${folder}/wasm/`,
    maxImageSize: MAX_PIXELS,
    isEvalSupported: false,
    verbosity: VerbosityLevel.ERRORS,
  }).promise;
}

async function draw(pdf: PDFDocumentProxy, page: PDFPageProxy): Promise<Buffer> {
  const { width, height } = page.getViewport({ scale: 1 });
  const viewport = page.getViewport({ scale: Math.min(3, SCAN_LONG_SIDE / Math.max(width, height)) });
  const { canvas } = (pdf.canvasFactory as NodeCanvasFactory).create(viewport.width, viewport.height);
  await page.render({ canvas, viewport }).promise;
  return canvas.toBuffer('image/png');
}
