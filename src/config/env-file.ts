import { notText } from '../storage/decode.ts';
import { messageOf } from '../text/errors.ts';

const MAX_CHARACTERS = 256 * 1024;

export interface Assignment {
  key: string;
  value: string;
  /** Single quotes, or a backslash, say that its dollar signs name no variables. */
  literal: boolean;
  /** It was not written in one pair of quotes, so any that it has are a shell's, as in `"$HOME"/app`. */
  bare: boolean;
  /** The file and the line, for messages. */
  place: string;
}

const BLANK = /[^\S\n]*(?:[#＃][^\n]*)?(?:\n|$)/y;
const KEY = /[^\S\n]*(?:export[^\S\n]+)?([A-Za-z_][\w.-]*)[^\S\n]*[=＝]/iy;
const QUOTED = /[^\S\n]*("(?:[^"\\]|\\.)*"|'[^']*'|“[^”\n]*”)(?=[^\S\n]*(?:[#＃]|\n|$))/sy;
const QUOTED_PART = /"([^"]*)"|(?<!\w)'([^']*)'/g;
const OPENS_QUOTE = /^(?:"(?:[^"\\]|\\.)*|'[^']*)$/s;
const QUOTED_PART_OR_COMMENT = /("[^"]*"|(?<!\w)'[^']*')|(?<=\s)#.*/gs;
const REST_OF_LINE = /(?:\\\n|[^\n])*\n?/y;

/**
 * Every assignment of a `.env` or a policy, in order, read as a shell would. No message repeats a line, which might
 * hold a token. The file is read with `decodeLossy`, so that a comment in an older encoding does no harm.
 */
export function readAssignments(file: string, content: string): Assignment[] {
  if (content.length > MAX_CHARACTERS) throw new Error(`${file} is over 256 KB. Put long text in PROMPT_APPEND_FILE.`);
  if (content.includes('\0')) throw notText(file);
  const text = content.replace(/\r\n?/g, '\n');
  const assignments: Assignment[] = [];
  let [offset, line] = [0, 1];
  const take = (sticky: RegExp) => {
    const pattern = new RegExp(sticky);
    pattern.lastIndex = offset;
    const match = pattern.exec(text);
    offset += match?.[0].length ?? 0;
    line += (match?.[0] ?? '').split('\n').length - 1;
    return match ? (match[1] ?? match[0]) : undefined;
  };

  while (offset < text.length) {
    if (take(BLANK) !== undefined) continue;
    const place = `${file}, line ${line}`;
    const key = take(KEY);
    if (!key) throw new Error(`${place}: expected KEY=value. Start a comment with #; the file is never executed.`);
    const quoted = take(QUOTED);
    const rest = take(quoted ? BLANK : REST_OF_LINE) ?? '';
    const value = quoted ? readQuoted(quoted) : readBare(rest);
    if (!quoted && OPENS_QUOTE.test(value)) throw new Error(`${place}: the quote that opens ${key} is not closed.`);
    if (value.includes('\ufffd')) throw new Error(`${place}: ${key} is not UTF-8 text. Save the file as UTF-8.`);
    assignments.push({ key, value, place, bare: !quoted, literal: /^'|\\\$/.test(quoted ?? rest) });
  }
  return assignments;
}

/** A line that `readAssignments`, and a shell, read back as this value. */
export function writeAssignment(key: string, value: string): string {
  if (/^[\w@%+=:,./-]*$/.test(value)) return `${key}=${value}`;
  return value.includes("'") ? `${key}="${value.replace(/["\\$`]/g, '\\$&')}"` : `${key}='${value}'`;
}

/** What a shell makes of a bare value, except that an apostrophe stays. */
export function withoutQuotes(value: string): string {
  return value.replace(QUOTED_PART, '$1$2');
}

/** Unlike a command or JSON, whose quotes are its own. */
export function isOneWord(value: string): boolean {
  return !/^[{[]|\s/.test(value.replace(QUOTED_PART, ''));
}

/** What `read` throws follows the place and the key. */
export function blaming<T>({ place, key }: Assignment, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new Error(`${place}: ${key} ${messageOf(error)}.`);
  }
}

function readQuoted(written: string): string {
  const inside = written.slice(1, -1);
  return written.startsWith("'") ? inside : inside.replace(/\\(?:(["\\$`])|\n)/g, '$1');
}

function readBare(written: string): string {
  const words = written.replaceAll('\\\n', '').replace(/(?<=\s)＃/g, '#');
  return words.replace(QUOTED_PART_OR_COMMENT, '$1').trim();
}
