import stringWidth from 'string-width';
import { plainText } from '../workflow/terminal-text.ts';

/** Rows as aligned columns, two spaces apart. A cell is one line of plain text, whatever it was given. */
export function formatTable(rows: string[][]): string {
  const measured = rows.map((row) =>
    row.map((cell) => {
      const text = plainText(cell).replace(/[\n\t]+/g, ' ');
      return { text, width: stringWidth(text) };
    }),
  );
  const widths: number[] = [];
  for (const row of measured) {
    // A row's last cell has nothing to push aside.
    for (const [column, { width }] of row.slice(0, -1).entries()) widths[column] = Math.max(widths[column] ?? 0, width);
  }
  const padded = ({ text, width }: { text: string; width: number }, column: number) =>
    text + ' '.repeat(Math.max(0, (widths[column] ?? 0) - width));
  return measured.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}
