import type * as z from 'zod';
import { counted, tail } from '../text/words.ts';
import type { AgentEvent } from './agent.ts';

const LINE_LENGTH = 240;
const RESULT_LINES = 3;
const LONGEST_MESSAGE = 512 * 1024;
const MOST_NAMES = 1000;
/** The input that says what a tool works on, most telling first. */
const SUBJECTS = [
  'command',
  'file_path',
  'filePath',
  'notebook_path',
  'url',
  'query',
  'pattern',
  'skill',
  'description',
  'path',
];

/** One line of a JSON stream: its event, nothing if that is of no interest, or a note if it is no JSON at all. */
export function readJsonLine<T>(line: string, schema: z.ZodType<T>, read: (event: T) => AgentEvent[]): AgentEvent[] {
  if (!line.trimStart().startsWith('{')) return note(line);
  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    return note(line);
  }
  const event = schema.safeParse(json);
  return event.success ? read(event.data) : [];
}

/** For the ids and names that a stream gives. A real agent has a few short ones at a time, and a flood must not fill the memory. */
export function remember<T extends string | undefined>(names: Set<T>, name: T): void {
  if (names.size < MOST_NAMES && (name?.length ?? 0) <= LINE_LENGTH) names.add(name);
}

export function said(text: string): AgentEvent[] {
  return text.trim() ? [{ type: 'said', text: text.trimEnd() }] : [];
}

/** Adds to a message that comes in pieces. Of an endless one the end is kept. */
export function extended(message: string, piece: string): string {
  return message.length > 2 * LONGEST_MESSAGE ? tail(message + piece, LONGEST_MESSAGE) : message + piece;
}

export function note(text: string): AgentEvent[] {
  return text.trim() ? [{ type: 'note', text: oneLine(text) }] : [];
}

export function toolCall(name: string, subject: string): AgentEvent[] {
  return [{ type: 'tool', text: oneLine(subject ? `${name}: ${subject}` : name) }];
}

export function subjectOf(input: Record<string, unknown>): string {
  const values = [...SUBJECTS.map((key) => input[key]), ...Object.values(input)];
  return values.find((value) => typeof value === 'string') ?? '';
}

export function toolResult(output: string, failed: boolean): AgentEvent[] {
  const lines = output.split('\n').filter((line) => line.trim());
  const shown = lines.slice(0, RESULT_LINES).map(oneLine).join('\n');
  const more = lines.length > RESULT_LINES ? ` (and ${counted(lines.length - RESULT_LINES, 'more line')})` : '';
  const text = failed ? `failed: ${shown || 'no output'}` : shown || 'done';
  return [{ type: 'output', text: `${text}${more}` }];
}

/** Cuts between words, because half a secret is no longer recognised by the filter that comes after. */
export function oneLine(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  return line.length <= LINE_LENGTH ? line : `${line.slice(0, LINE_LENGTH).replace(/[!-~]+$|[\ud800-\udbff]$/, '')}…`;
}
