/** A stretch of Markdown. Joining every stretch's lines with newlines gives the text back. */
export interface Stretch {
  lines: string[];
  /** Present for a code block, whose lines include the fences. */
  fence?: { marker: string; language: string; closed: boolean };
}

const OPENING = /^\ufeff?[ \t]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(?:(`{3,})(?!`)([^`]*)|(~{3,})([\s\S]*))$/;

/** Tells prose from fenced code in one pass. A full Markdown lexer takes quadratic time on long lists. */
export function stretchesOf(text: string): Stretch[] {
  const stretches: Stretch[] = [];
  let current: Stretch | undefined;
  for (const line of text.split('\n')) {
    const fence = current?.fence ? undefined : fenceOpenedBy(line);
    if (fence || !current) {
      current = { lines: [], fence };
      stretches.push(current);
    }
    current.lines.push(line);
    if (!fence && current.fence && closes(line, current.fence.marker)) {
      current.fence.closed = true;
      current = undefined;
    }
  }
  return stretches;
}

export function fenceOpenedBy(line: string): Stretch['fence'] {
  const [, ticks, tickInfo, tildes, tildeInfo] = OPENING.exec(line) ?? [];
  const marker = ticks ?? tildes;
  if (!marker) return undefined;
  const [language = ''] = (tickInfo ?? tildeInfo ?? '').trim().toLowerCase().split(/\s/);
  return { marker, language, closed: false };
}

export function closes(line: string, marker: string): boolean {
  const bare = line.trim();
  return bare.startsWith(marker) && /^(?:`+|~+)$/.test(bare);
}

/** The lines that are neither code nor quotation: what the writer says in their own voice. */
export function ownLines(text: string): string[] {
  return stretchesOf(text)
    .flatMap(({ lines, fence }) => (fence ? [] : lines))
    .filter((line) => !line.trimStart().startsWith('>'));
}

export function withLineFeeds(text: string): string {
  return text.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n');
}
