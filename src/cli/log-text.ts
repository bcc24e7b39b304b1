import type { LogLine } from '../overview/rows.ts';
import { plainText } from '../text/terminal-text.ts';
import { clockTime } from '../text/time.ts';

/** The bar sets the agent's lines apart from ccloop's own. */
const MARKS: Record<LogLine['kind'], string> = {
  info: '',
  warn: 'warning: ',
  error: 'error: ',
  said: '| ',
  tool: '| > ',
  output: '|     ',
};

export function readableLine({ at, instance, task, kind, text }: LogLine): string {
  const time = `${clockTime(Date.parse(at), Date.now())}${at.slice(16, 19)}`;
  const ref = task ? ` ${/^\d+$/.test(task) ? '#' : ''}${task}` : '';
  return plainText(`${time} ${instance}${ref}  ${MARKS[kind]}${text}`);
}
