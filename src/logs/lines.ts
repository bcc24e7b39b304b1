// A log file's lines read as: 2026-12-25T10:21:07.123Z tool    [215 RUN] Bash  npm test
// A + after the kind marks a further line of the same event.
import { basename, join } from 'node:path';
import type { LogLine } from '../overview/rows.ts';

export type LogScope = Partial<Pick<LogLine, 'instance' | 'task' | 'run'>>;

export const LOG_FILE = 'dispatcher.log';
const OLDER_FILES = 3;
const LINE = /^(\d{4}-\S+Z) (info|warn|error|said|tool|output)\+? +\[([^\s\]]+)(?: ([^\s\]]+))?\] ?(.*)$/s;

/** The instance's log and its rotated predecessors, newest first. */
export function logFiles(stateDir: string): string[] {
  const current = join(stateDir, LOG_FILE);
  return [current, ...Array.from({ length: OLDER_FILES }, (_, index) => `${current}.${index + 1}`)];
}

export function runLogFile(stateDir: string, run: string): string {
  return join(stateDir, 'runs', basename(run), 'log');
}

export function storedLine({ at, kind, task = '-', run, text }: LogLine, continues: boolean): string {
  return `${at} ${`${kind}${continues ? '+' : ''}`.padEnd(7)} [${task}${run ? ` ${run}` : ''}] ${text}\n`;
}

/** Nothing for a line that another program wrote. */
export function parseLine(instance: string, stored: string): LogLine | undefined {
  const [, at, kind, task, run, text = ''] = LINE.exec(stored) ?? [];
  if (!at) return undefined;
  return { at, instance, task: task === '-' ? undefined : task, run, kind: kind as LogLine['kind'], text };
}

export function startsAgentEvent(stored: string): boolean {
  return /^\S+ (?:said|tool|output) /.test(stored);
}

export function matches(line: LogLine, { instance, task, run }: LogScope): boolean {
  return (!instance || line.instance === instance) && (!task || line.task === task) && (!run || line.run === run);
}
