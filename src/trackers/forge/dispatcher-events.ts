// AI Dispatcher's events: a comment that is all JSON, or that hides its JSON under a name of its own.
import * as z from 'zod';
import { blockValue, closeFence } from '../../text/blocks.ts';
import type { TaskEvent } from './events.ts';

const OPENER = /^<!--[^{>]{0,100}(?=\{)/m;
const CCLOOP_BLOCK = /<!--\s*ccloop/i;
const ENDS = ['paused', 'review', 'stuck'] as const;

const Word = z.string().optional().catch(undefined);
const Said = z.object({
  type: Word,
  event: Word,
  worker: Word,
  worker_id: Word,
  to: Word,
  state: Word,
  branch: Word,
  expires_at: Word,
});
const Type = z.enum(['claim', 'abandon', 'state', 'result']);

export function readDispatcherEvent(body: string): TaskEvent | undefined {
  const said = Said.safeParse(blockValue(body.trimStart().startsWith('{') ? body : hiddenIn(body))).data;
  const type = Type.safeParse(said?.type ?? said?.event).data;
  const worker = said?.worker ?? said?.worker_id;
  if (!said || !type || !worker) return undefined;
  const event = { type, worker, branch: said.branch, expires_at: said.expires_at };
  const state = type === 'state' ? (said.to ?? said.state)?.replace(/^ai-/, '') : undefined;
  if (state === 'blocked') return { ...event, cause: 'blocked', from: 'todo', to: 'blocked' };
  const to = ENDS.find((each) => each === state);
  return to ? { ...event, from: 'running', to } : event;
}

/** One in a quotation or in code is an example, and one in a comment of ccloop's is an agent's text. */
function hiddenIn(body: string): string {
  const opener = OPENER.exec(body);
  if (!opener || CCLOOP_BLOCK.test(body)) return '';
  const before = body.slice(0, opener.index);
  const [json = ''] = body.slice(opener.index + opener[0].length).split('-->', 1);
  return closeFence(before) === before ? json : '';
}
