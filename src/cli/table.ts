import { type Span, span } from '../tui/screen/text.ts';

/** Rows as aligned columns, two spaces apart. A cell is one line of plain text, measured as the console would. */
export function formatTable(rows: string[][]): string {
  const measured = rows.map((row) => row.map((cell) => span(cell)));
  const widths: number[] = [];
  for (const row of measured) {
    // A row's last cell has nothing to push aside.
    for (const [column, { width }] of row.slice(0, -1).entries()) widths[column] = Math.max(widths[column] ?? 0, width);
  }
  const padded = ({ text, width }: Span, column: number) =>
    text + ' '.repeat(Math.max(0, (widths[column] ?? 0) - width));
  return measured.map((row) => row.map(padded).join('  ').trimEnd()).join('\n');
}
