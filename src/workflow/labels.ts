import { KINDS, LEVELS, PRIORITIES, STATES, type Task, type TaskKind, type TaskState } from './task.ts';

export function stateLabel(state: TaskState): string {
  return `ai-${state}`;
}

export function kindLabel(kind: TaskKind): string {
  return `ai-task:${kind}`;
}

/** Labels match whatever their letter case, spaces or full-width punctuation. */
export function sameLabel(a: string, b: string): boolean {
  return plain(a) === plain(b);
}

export function hasLabel(labels: readonly string[], wanted: string): boolean {
  return labels.some((label) => sameLabel(label, wanted));
}

export function statesOf(labels: readonly string[]): TaskState[] {
  return STATES.filter((state) => hasLabel(labels, stateLabel(state)));
}

/** A person who adds `ai-todo` and forgets to remove another state means `ai-todo`. */
export function stateOf(labels: readonly string[]): TaskState | undefined {
  const states = statesOf(labels);
  return states.includes('todo') ? 'todo' : states[0];
}

export function traitsOf(labels: readonly string[]): Pick<Task, 'kinds' | 'priority' | 'level'> {
  return {
    kinds: KINDS.filter((kind) => hasLabel(labels, kindLabel(kind))),
    priority: PRIORITIES.find((priority) => hasLabel(labels, `ai-priority:${priority}`)) ?? 'normal',
    level: LEVELS.findLast((level) => hasLabel(labels, `ai-level:${level}`)) ?? 'L2',
  };
}

function plain(label: string): string {
  return label.normalize('NFKC').replace(/\s/g, '').toLowerCase();
}
