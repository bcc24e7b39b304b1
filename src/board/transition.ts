import { appendFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { eventAfter, fingerprint, type LedgerEvent } from '../ledger/chain.ts';
import { commit, rollForward } from '../ledger/ledger.ts';
import { withMutex } from '../locks/mutex.ts';
import { writeText } from '../storage/files.ts';
import { Refusal } from '../text/errors.ts';
import { isoTime } from '../text/time.ts';
import { USER } from '../workflow/reviewers.ts';
import { knownAgent, readAgents, USER_MODEL } from './agents.ts';
import { renderCard, renderContract } from './contract.ts';
import { checked } from './input.ts';
import { CARD, CONTRACT, changesFile, STATUS, taskDir, taskLock } from './layout.ts';
import type { Action } from './moves.ts';
import { checkPreconditions } from './preconditions.ts';
import { hasExpired, Params } from './state.ts';
import { advance, type BoardTask, noSuchTask, readTask, renderStatus, requireTask } from './tasks.ts';

export interface Request {
  action: Action;
  actor: string;
  requestId: string;
  params: Params;
}

export interface Moved {
  task: BoardTask;
  /** The same request had been granted before, and nothing was written. */
  repeated: boolean;
}

export async function transition(root: string, id: string, request: Request, clock = Date.now): Promise<Moved> {
  // A first check with no lock, so that callers who would be refused anyway do not queue for it.
  const seen = readTask(root, id);
  if (seen?.task && !seen.pending) grant(root, seen.task, request, clock());
  return withTaskLock(root, id, () => move(root, requireTask(root, id), request, clock()));
}

/** Runs `work` under the task's lock, once any commit that was cut short has been finished. */
export async function withTaskLock<T>(root: string, id: string, work: () => T): Promise<T> {
  const dir = taskDir(root, id);
  if (!existsSync(dir)) throw noSuchTask(root, id);
  return withMutex(taskLock(root, id), () => {
    rollForward(dir);
    return work();
  });
}

/** Finishes a commit that a crash cut short. Says whether there was one. */
export async function recoverTask(root: string, id: string): Promise<{ task: BoardTask; recovered: boolean }> {
  const recovered = readTask(root, id)?.pending ?? false;
  return { task: await withTaskLock(root, id, () => requireTask(root, id)), recovered };
}

/** One move, if its preconditions are met. The caller holds the lock, and read `task` under it. */
export function move(root: string, task: BoardTask, request: Request, now: number): Moved {
  const event = grant(root, task, request, now);
  return event ? { task: land(root, task, task.dir, event), repeated: false } : { task, repeated: true };
}

/** The event that the request earns, or nothing if it has been granted before. Throws a refusal, and never writes. */
function grant(root: string, task: BoardTask, request: Request, now: number): LedgerEvent | undefined {
  const { action, requestId } = request;
  if (!requestId.trim() || requestId.length > 500) throw new Refusal('A request id has 1 to 500 characters.');
  const agent = knownAgent(readAgents(root), request.actor);
  const model = agent.name === USER ? USER_MODEL : request.params.model?.trim();
  const params = checked(Params, { ...request.params, model }, `The request to ${action} ${task.id}`);

  const earlier = task.trail.find((step) => step.requestId === requestId);
  if (earlier) {
    const same =
      fingerprint([earlier.action, earlier.actor, earlier.params]) === fingerprint([action, agent.name, params]);
    if (same) return undefined;
    const used = `${earlier.actor}'s ${earlier.action} of ${task.id}`;
    throw new Refusal(`The request id ${requestId} was used for ${used}, with other parameters. Choose a new one.`);
  }
  const facts = checkPreconditions({ root, task, action, agent, params, now });
  return eventAfter(task.head, isoTime(now), { action, actor: agent.name, requestId, params, facts });
}

/** Commits an event with the status that follows from it, and tells watchers. */
export function land(
  root: string,
  before: BoardTask | undefined,
  dir: string,
  event: LedgerEvent,
  files: Record<string, string> = {},
): BoardTask {
  const task = advance(before, dir, event);
  if (!task) throw new Error(`The event ${event.action} would not replay in ${dir}, so it was not written.`);
  commit(dir, event, { ...files, [STATUS]: renderStatus(task) });
  appendFileSync(changesFile(root), `${task.id}\n`);
  return task;
}

/** Takes back an expired lease. Nothing if it was renewed or swept meanwhile. */
export function sweepTask(root: string, id: string, actor: string, now: number): Promise<BoardTask | undefined> {
  return withTaskLock(root, id, () => {
    const task = readTask(root, id)?.task;
    if (!task || !hasExpired(task.state, now)) return undefined;
    return move(root, task, { action: 'sweep', actor, requestId: `sweep:${task.head.hash}`, params: {} }, now).task;
  });
}

/** Writes the card, contract and status again from a ledger that is whole. */
export function repairTask(root: string, id: string): Promise<BoardTask> {
  return withTaskLock(root, id, () => {
    const { replayed, fixable } = readTask(root, id) ?? {};
    if (replayed && fixable) {
      writeText(join(replayed.dir, CARD), renderCard(replayed.contract));
      writeText(join(replayed.dir, CONTRACT), renderContract(replayed.contract));
      writeText(join(replayed.dir, STATUS), renderStatus(replayed));
      appendFileSync(changesFile(root), `${id}\n`);
    }
    return requireTask(root, id);
  });
}
