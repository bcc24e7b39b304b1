import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../text/errors.ts';

export const CARD = 'card.md';
export const CONTRACT = 'contract.json';
export const STATUS = 'status.json';

export function isBoard(root: string): boolean {
  return existsSync(tasksDir(root)) || existsSync(agentsFile(root));
}

export function agentsFile(root: string): string {
  return join(root, 'agents.json');
}

export function tasksDir(root: string): string {
  return join(root, 'tasks');
}

/** Safe as a file name and inside a branch name. */
export function isTaskId(text: string): boolean {
  return text.length <= 80 && /^[A-Za-z0-9][\w.-]*$/.test(text) && !/\.\.|\.$|\.lock$/.test(text);
}

export function taskDir(root: string, id: string): string {
  if (isTaskId(id)) return join(tasksDir(root), id);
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

export function workKeysDir(root: string): string {
  return join(root, '.work-keys');
}

export function wakesFile(root: string): string {
  return join(root, '.wakes.json');
}

/** Gets the task's id as a line after each commit. A hint for watchers, and never the record. */
export function changesFile(root: string): string {
  return join(root, 'changes.log');
}
