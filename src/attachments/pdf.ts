import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import type { PDFDocumentProxy, PDFPageProxy } from 'pdfjs-dist/legacy/build/pdf.mjs';
import { MAX_CHARACTERS, MAX_PAGES, MAX_PIXELS, MAX_SCANNED_PAGES } from './limits.ts';

/** About 200 dots an inch on A4. */
const SCAN_LONG_SIDE = 2400;
const LONGEST_STAMP = 300;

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
    if (!(await isScanned(page, written))) continue;
    if (scanned++ < MAX_SCANNED_PAGES) text += `${withoutLinesOf(written, await readImage(await draw(pdf, page)))}\n`;
    else text += `[A picture on page ${number} was not read.]\n`;
  }
  return text;
}

/** A scanner may stamp a line of real text, such as a footer, on its picture of a page. */
async function isScanned(page: PDFPageProxy, written: string): Promise<boolean> {
  if (!written.trim()) return true;
  if (written.length > LONGEST_STAMP) return false;
  const { OPS } = await import('pdfjs-dist/legacy/build/pdf.mjs');
  const pictures = [OPS.paintImageXObject, OPS.paintInlineImageXObject, OPS.paintImageMaskXObject];
  return (await page.getOperatorList()).fnArray.some((operator) => pictures.includes(operator));
}

/** OCR reads the page's real text too. */
function withoutLinesOf(written: string, recognised: string): string {
  const known = new Set(
    written
      .split('\n')
      .map((line) => line.replace(/\s/g, ''))
      .filter(Boolean),
  );
  return recognised
    .split('\n')
    .filter((line) => !known.has(line.replace(/\s/g, '')))
    .join('\n');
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
