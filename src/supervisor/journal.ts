import { pino } from 'pino';
import type { LogLine } from '../overview/rows.ts';

/** `text` is for a terminal. `journald` is JSON behind the prefix from which systemd takes a line's priority. */
export type JournalFormat = 'text' | 'json' | 'journald';

type Level = 'info' | 'warn' | 'error';
export type Journal = Record<Level, (message: string) => void> & { line(line: LogLine): void };

const PRIORITIES: Record<Level, number> = { info: 6, warn: 4, error: 3 };

/** The supervisor's own output, one line for each event. What the agents say stays in the instances' logs. */
export function openJournal(print: (text: string) => void, format: JournalFormat): Journal {
  const logger = pino(
    { base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    { write: (record) => print(rendered(record.trimEnd(), format)) },
  );
  return {
    info: (message) => logger.info(message),
    warn: (message) => logger.warn(message),
    error: (message) => logger.error(message),
    line({ kind, instance, task, run, text }) {
      if (kind === 'info' || kind === 'warn' || kind === 'error') logger[kind]({ instance, task, run }, text);
    },
  };
}

function rendered(record: string, format: JournalFormat): string {
  if (format === 'json') return record;
  const { level, time, instance, task, msg } = JSON.parse(record) as { level: Level } & Record<string, string>;
  if (format === 'journald') return `<${PRIORITIES[level]}>${record}`;
  const about = [instance, task, level === 'info' ? '' : `${level}:`];
  return [new Date(time ?? '').toTimeString().slice(0, 8), ...about, msg].filter(Boolean).join(' ');
}
