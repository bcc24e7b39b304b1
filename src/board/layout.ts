import { join } from 'node:path';
import { Refusal } from '../workflow/errors.ts';

export const CARD = 'card.md';
export const CONTRACT = 'contract.json';
export const STATUS = 'status.json';

/** Safe as a file name and inside a branch name. */
export function isTaskId(text: string): boolean {
  return text.length <= 80 && /^[A-Za-z0-9][\w.-]*$/.test(text) && !/\.\.|\.$|\.lock$/.test(text);
}

export function taskDir(root: string, id: string): string {
  if (isTaskId(id)) return join(root, 'tasks', id);
  throw new Refusal(
    `${JSON.stringify(id)} is not a task id. Use up to 80 letters, digits, "-", "_" and single dots, as in T01-hello.`,
  );
}

export function taskLock(root: string, id: string): string {
  return join(root, '.locks', 'tasks', id);
}

/** Guards what tasks share: the agents, the work keys and the record of wake-ups. Take it before a task's lock. */
export function boardLock(root: string): string {
  return join(root, '.locks', 'board');
}

/** Gets the task's id as a line after each commit. A hint for watchers, and never the record. */
export function changesFile(root: string): string {
  return join(root, 'changes.log');
}
