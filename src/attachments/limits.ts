export const MAX_BYTES = 25 * 2 ** 20;
export const MAX_CHARACTERS = 20_000;
export const MAX_PIXELS = 40_000_000;
export const MAX_PAGES = 200;
/** Scanned pages go through OCR, at seconds a page. */
export const MAX_SCANNED_PAGES = 5;
/** For a gzip file, and for the parts of a Word or Excel file together. */
export const MAX_UNPACKED_BYTES = 100 * 2 ** 20;
export const TOO_LARGE_UNPACKED = `it unpacks to over ${MAX_UNPACKED_BYTES / 2 ** 20} MB`;
