export const MAX_BYTES = 25 * 2 ** 20;
export const MAX_CHARACTERS = 20_000;
export const MAX_PIXELS = 40_000_000;
export const MAX_PAGES = 200;
/** Pages with no text of their own go through OCR, at seconds a page. */
export const MAX_SCANNED_PAGES = 5;
