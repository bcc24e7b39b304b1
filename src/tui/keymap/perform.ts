import type { ActionResult } from '../../operator/actions.ts';
import type { Action } from '../../supervisor/protocol.ts';
import { messageOf } from '../../text/errors.ts';
import type { Confirmation, Form } from '../store/dialog.ts';
import type { Store } from '../store/store.ts';

export interface ActionRequest {
  action: Action;
  /** What it is done to, as people say it. */
  name: string;
  /** The row that shows it as pending. */
  row?: string;
  /** Why it is no longer what the person agreed to. Asked at the last moment. */
  outdated?(): string | undefined;
}

/** Sends the requests in turn: says at once that they are under way, and then what came of them. Returns those that worked. */
export async function perform(store: Store, doing: string, requests: ActionRequest[]): Promise<ActionResult[]> {
  store.say(`${doing} ${listed(requests.map(({ name }) => name))}…`, 'pending');
  for (const { row } of requests) if (row) store.pending.set(row, doing);
  const results: ActionResult[] = [];
  const failures: string[] = [];
  for (const { action, name, row, outdated } of requests) {
    try {
      const reason = outdated?.();
      if (reason) failures.push(reason);
      else results.push(await store.link.call('act', action));
    } catch (error) {
      failures.push(`${name}: ${messageOf(error)}`);
    }
    if (row) store.pending.delete(row);
  }
  const done = requests.length > 1 ? `${results.length} of ${requests.length} done.` : results[0]?.message;
  store.say([done, ...failures].filter(Boolean).join(' '), failures.length > 0 ? 'failed' : 'done');
  return results;
}

export function confirm(store: Store, question: Omit<Confirmation, 'kind'>): void {
  store.dialog = { kind: 'confirm', ...question };
}

export function ask(store: Store, form: Omit<Form, 'kind' | 'focus'> & { focus?: number }): void {
  store.dialog = { kind: 'form', focus: 0, ...form };
}

/** Performs what the open form asks for, and closes the form if that works. */
export async function send(store: Store, doing: string, request: ActionRequest): Promise<ActionResult | undefined> {
  const form = store.dialog;
  if (form?.kind !== 'form') return undefined;
  form.busy = true;
  const [result] = await perform(store, doing, [request]);
  form.busy = false;
  if (result && store.dialog === form) store.dialog = undefined;
  return result;
}

export function listed(names: string[]): string {
  return names.length > 8 ? `${names.slice(0, 7).join(', ')} and ${names.length - 7} more` : names.join(', ');
}
