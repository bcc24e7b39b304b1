import { unzipSync } from 'fflate';
import mammoth from 'mammoth';
import readSheets from 'read-excel-file/node';
import { MAX_UNPACKED_BYTES, TOO_LARGE_UNPACKED } from './limits.ts';

export async function readWord(bytes: Buffer): Promise<string> {
  refuseIfHuge(bytes);
  return (await mammoth.extractRawText({ buffer: bytes })).value;
}

/** Each sheet under its name, with tabs between the cells. */
export async function readExcel(bytes: Buffer): Promise<string> {
  refuseIfHuge(bytes);
  const sheets = await readSheets(bytes);
  return sheets
    .map(({ sheet, data }) =>
      [`[Sheet: ${sheet}]`, ...data.map((row) => row.map(textOf).join('\t').trimEnd())].join('\n'),
    )
    .join('\n\n');
}

/** A spreadsheet's dates have no time zone. */
function textOf(cell: unknown): string {
  if (cell instanceof Date)
    return cell
      .toISOString()
      .replace(/(?:T00:00:00)?\.\d+Z$/, '')
      .replace('T', ' ');
  return String(cell ?? '').replace(/[\t\r\n]+/g, ' ');
}

/** Both libraries unpack into memory. The archive's directory gives the sizes, with nothing unpacked. */
function refuseIfHuge(bytes: Buffer): void {
  let size = 0;
  unzipSync(bytes, {
    filter: ({ originalSize }) => {
      size += originalSize;
      return false;
    },
  });
  if (size > MAX_UNPACKED_BYTES) throw new Error(TOO_LARGE_UNPACKED);
}
