import { unzipSync } from 'fflate';
import mammoth from 'mammoth';
import readSheets from 'read-excel-file/node';
import { MAX_UNPACKED_BYTES, TOO_LARGE_UNPACKED } from './limits.ts';

interface WordElement {
  type: string;
  value?: string;
  children?: WordElement[];
}

const AFTER_ELEMENT: Record<string, string> = { paragraph: '\n\n', break: '\n', tab: '\t' };

/** mammoth's own `extractRawText` drops line breaks, and so joins the words and numbers around them. */
export async function readWord(bytes: Buffer): Promise<string> {
  refuseIfHuge(bytes);
  let text = '';
  const transformDocument = (document: WordElement): WordElement => {
    text = textOfElement(document);
    return { ...document, children: [] };
  };
  await mammoth.convertToHtml({ buffer: bytes }, { transformDocument });
  return text;
}

function textOfElement({ type, value = '', children = [] }: WordElement): string {
  return type === 'text' ? value : children.map(textOfElement).join('') + (AFTER_ELEMENT[type] ?? '');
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

/** A spreadsheet's dates have no time zone, and a time alone is stored as one on its day zero. */
function textOf(cell: unknown): string {
  if (cell instanceof Date)
    return cell
      .toISOString()
      .replace('1899-12-30T', '')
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
