import type { ModelChoice } from '../../workflow/model-choice.ts';
import { LEVELS, PRIORITIES, type Priority, STATES, type Task, type TaskState } from '../../workflow/task.ts';
import { KINDS, type TaskKind } from '../../workflow/task-kinds.ts';

const SET_BY_PEOPLE: TaskState[] = ['todo', 'stuck', 'blocked'];

export function stateLabel(state: TaskState): string {
  return `ai-${state}`;
}

export function kindLabel(kind: TaskKind): string {
  return `ai-task:${kind}`;
}

export const HOLD_LABEL = 'ai-hold';

export function priorityLabel(priority: Priority): string {
  return `ai-priority:${priority}`;
}

export function choiceLabel(part: keyof ModelChoice, value: string): string {
  return `ai-${part}:${value}`;
}

/** What such a label asks for. A model's name keeps its letter case, which some providers mind. */
export function choiceIn(label: string, part: keyof ModelChoice): string | undefined {
  if (!plain(label).startsWith(choiceLabel(part, ''))) return undefined;
  const value = label
    .normalize('NFKC')
    .replace(/^[^:]*:/, '')
    .trim();
  return part === 'effort' ? value.toLowerCase() : value;
}

/** Labels match whatever their letter case, spaces or full-width punctuation. */
export function sameLabel(a: string, b: string): boolean {
  return plain(a) === plain(b);
}

export function hasLabel(labels: readonly string[], wanted: string): boolean {
  return labels.some((label) => sameLabel(label, wanted));
}

export function statesOf(labels: readonly string[]): TaskState[] {
  const names = labels.map(plain);
  return STATES.filter((state) => names.includes(stateLabel(state)));
}

/** A person who adds `ai-todo`, `ai-stuck` or `ai-blocked` and forgets to remove another state means the one added. */
export function stateOf(labels: readonly string[]): TaskState | undefined {
  const states = statesOf(labels);
  return SET_BY_PEOPLE.find((state) => states.includes(state)) ?? states[0];
}

/** Either may have been added to the other, so only the order of the two events tells what is meant. */
export function isQueuedAndBlocked(labels: readonly string[]): boolean {
  const states = statesOf(labels);
  return states.includes('blocked') && states.includes('todo');
}

export function traitsOf(labels: readonly string[]): Pick<Task, 'kinds' | 'priority' | 'held' | 'level'> {
  const names = labels.map(plain);
  return {
    kinds: KINDS.filter((kind) => names.includes(kindLabel(kind))),
    priority: PRIORITIES.find((priority) => names.includes(priorityLabel(priority))) ?? 'normal',
    held: names.includes(HOLD_LABEL) || undefined,
    level: LEVELS.findLast((level) => names.includes(`ai-level:${level.toLowerCase()}`)) ?? 'L2',
  };
}

function plain(label: string): string {
  return label.normalize('NFKC').replace(/\s/g, '').toLowerCase();
}
