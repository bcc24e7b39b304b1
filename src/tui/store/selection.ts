// What the selected row stands for, whichever view it is in.

import type { TaskRow } from '../../overview/rows.ts';
import type { LogFilter } from '../../supervisor/protocol.ts';
import { STATES, type TaskState } from '../../workflow/task.ts';
import { delivers } from '../../workflow/task-kinds.ts';
import { beside } from './dialog.ts';
import { LogFeed } from './log-feed.ts';
import { nameOf } from './overview.ts';
import type { Store } from './store.ts';

export interface Subject {
  label: string;
  filter: LogFilter;
}

export function subjectOf(store: Store): Subject | undefined {
  const ofTask = (instance: string, task?: string): Subject => ({
    label: task ? `${instance} ${store.overview.refOf(instance, task)}` : instance,
    filter: { instance, task },
  });
  switch (store.view) {
    case 'Issues':
    case 'Digest':
      return store.tasks.selected && ofTask(store.tasks.selected.instance, store.tasks.selected.id);
    case 'Instances':
      return store.instances.selected && ofTask(store.instances.selected.name);
    case 'Accounts': {
      const holder = store.accounts.selected?.holder;
      return holder && ofTask(holder.instance, holder.task);
    }
    case 'Backups':
      return store.backups.selected && ofTask(store.backups.selected.instance, store.backups.selected.task);
    case 'Runs': {
      const run = store.runs.selected;
      return run && { label: `${nameOf(run)} run`, filter: { instance: run.instance, run: run.id } };
    }
    case 'Logs':
      return undefined;
  }
}

export function hasRun(task: TaskRow | undefined): boolean {
  return task !== undefined && task.state !== 'todo' && task.state !== 'blocked';
}

export function isReport(task: TaskRow | undefined): boolean {
  return task !== undefined && delivers(task.kind, 'report');
}

export function urlOf(store: Store): string | undefined {
  const task = store.tasks.selected;
  return task?.pull?.url ?? task?.url;
}

/** Questions and cross-review are rare, so their tabs are there only while something is in them. */
export function issueTabs({ overview, issues }: Store): ('all' | TaskState)[] {
  const isRare = (state: TaskState) => state === 'question' || state === 'verifying';
  const isInUse = (state: TaskState) => overview.tally.states[state] || issues.scope?.label === state;
  return ['all', ...STATES.filter((state) => !isRare(state) || isInUse(state))];
}

export function turnIssueTab(store: Store, step: number): void {
  const tab = beside<string>(issueTabs(store), store.issues.scope?.label ?? 'all', step) ?? 'all';
  store.issues.scope = tab === 'all' ? undefined : { label: tab, includes: ({ state }) => state === tab };
}

export function logTabs({ overview, log }: Store): Subject[] {
  const instances = overview.instances.map(({ name }) => ({ label: name, filter: { instance: name } }));
  return [{ label: 'All', filter: {} }, ...instances, ...(log.filter.task || log.filter.run ? [log] : [])];
}

export function isSameLog(a: Subject, b: Subject): boolean {
  return (['instance', 'task', 'run'] as const).every((field) => a.filter[field] === b.filter[field]);
}

export function turnLogTab(store: Store, step: number): void {
  const tabs = logTabs(store);
  const current = tabs.find((tab) => isSameLog(tab, store.log));
  const next = beside(tabs, current, step);
  if (next) store.log = new LogFeed(next.filter, next.label);
}
