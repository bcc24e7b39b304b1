/** A diagram's lines in a form that Mermaid draws, or nothing if one of them is not understood. */
export type Fix = (lines: string[]) => string[] | undefined;

export interface Grammar {
  statements: RegExp[];
  blocks?: Block[];
}

interface Block {
  open: RegExp;
  close: RegExp;
  /** The only statements that it may hold, or those that it may hold as well as the diagram's. */
  only?: RegExp[];
  also?: RegExp[];
}

export const WORD = '[\\p{L}\\p{N}_]+';
export const DIRECTION = /^direction (?:TB|BT|LR|RL)$/;
export const STYLE = /^(?:classDef|style) \w+(?:,\w+)* +[\w-]+:[\w#:,. -]+;?$/;
const SKIPPED = /^(?:$|%%|acc(?:Title|Descr) *:)/;

/** A pattern for a whole statement. */
export function form(source: string, flags = ''): RegExp {
  return new RegExp(`^(?:${source})$`, `u${flags}`);
}

/** The lines, if there are any, each is a statement of the grammar and each block is closed. */
export function checked(lines: string[], { statements, blocks = [] }: Grammar): string[] | undefined {
  const open: Block[] = [];
  for (const line of statementsOf(lines)) {
    const inner = open.at(-1);
    const opened = inner?.only ? undefined : blocks.find((block) => block.open.test(line));
    const allowed = inner?.only ?? [...statements, ...(inner?.also ?? [])];
    if (inner?.close.test(line)) open.pop();
    else if (opened) open.push(opened);
    else if (!allowed.some((statement) => statement.test(line))) return undefined;
  }
  return open.length === 0 && statementsOf(lines).length > 0 ? lines : undefined;
}

export function statementsOf(lines: string[]): string[] {
  return lines.map((line) => line.trim()).filter((line) => !SKIPPED.test(line));
}

/** Changes each statement, into one or several, and keeps its indentation. */
export function mapStatements(lines: string[], change: (statement: string) => string | string[]): string[] {
  return lines.flatMap((line) => {
    const statement = line.trim();
    if (SKIPPED.test(statement)) return line;
    return [change(statement)].flat().map((changed) => line.replace(statement, () => changed));
  });
}

/** Writes these characters as Mermaid's entity codes, such as `#59;`. Codes that are there already stay. */
export function escaped(text: string, characters: string): string {
  return text.replace(new RegExp(`[#&](\\w+;)|[${characters}]`, 'g'), (found, code?: string) =>
    code ? `#${code}` : `#${found.codePointAt(0)};`,
  );
}
