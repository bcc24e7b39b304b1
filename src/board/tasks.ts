import { fingerprint, Head, headFault, type LedgerEvent, parseJson, readChain, sha256 } from '../ledger/chain.ts';
import { inspect, JOURNAL, type Snapshot } from '../ledger/ledger.ts';
import { listFolder } from '../storage/files.ts';
import { hasCode, messageOf, Refusal } from '../text/errors.ts';
import { Contract, renderBrief } from './contract.ts';
import { CARD, CONTRACT, isTaskId, STATUS, taskDir, tasksDir } from './layout.ts';
import { isAction, MOVES } from './moves.ts';
import { type Roles, rolesOf } from './roles.ts';
import { type BoardEvent, type BoardState, Facts, firstState, isDone, isUnfinished, Params } from './state.ts';

export interface BoardTask {
  id: string;
  dir: string;
  contract: Contract;
  /** The body and the requirements, as Markdown. */
  brief: string;
  roles: Roles;
  state: BoardState;
  /** Each event, oldest first, with the state that it led to. */
  trail: Step[];
  head: Head;
  createdAt: string;
  updatedAt: string;
}

export type Step = BoardEvent & { after: BoardState };

/** What a look at a task's folder found. Only a task with no faults may be acted on. */
export interface Reading {
  id: string;
  task?: BoardTask;
  /** As far as the events verify, faults or not. */
  replayed?: BoardTask;
  faults: string[];
  /** The faults are all in files that can be written again from the ledger. */
  fixable: boolean;
  /** A commit was cut short. The reading already includes it. */
  pending: boolean;
}

/** Reads and verifies one task, with no lock and no write. Nothing if there is no such task. */
export function readTask(root: string, id: string): Reading | undefined {
  const dir = taskDir(root, id);
  try {
    const reading = inspect(dir, [CARD, CONTRACT, STATUS], (seen) => verify(id, dir, seen));
    return reading.task || reading.faults.length > 0 ? reading : undefined;
  } catch (error) {
    // These are the task's own trouble. Any other error is the machine's, and says nothing about the task.
    if (!hasCode(error, 'EISDIR', 'EACCES')) throw error;
    const fault = hasCode(error, 'EISDIR') ? 'a folder stands in place of one of its files' : messageOf(error);
    return { id, faults: [fault], fixable: false, pending: false };
  }
}

export function requireTask(root: string, id: string): BoardTask {
  const reading = readTask(root, id);
  if (!reading) throw noSuchTask(root, id);
  if (!reading.task) throw new Refusal(`${id} is ${quarantine(reading)}`);
  return reading.task;
}

export function noSuchTask(root: string, id: string): Refusal {
  return new Refusal(`There is no task ${id} on the board at ${root}. \`ccloop board list\` shows its tasks.`);
}

export function quarantine({ id, faults, fixable }: Reading): string {
  const next = fixable ? `run \`ccloop board replay --task ${id} --write\`` : 'move its folder off the board';
  return `quarantined: ${faults.join('; ')}. Undo the change, or ${next}.`;
}

export function taskIds(root: string): string[] {
  return listFolder(tasksDir(root)).filter(isTaskId);
}

export function readTasks(root: string): Reading[] {
  return taskIds(root).flatMap((id) => readTask(root, id) ?? []);
}

/** One sentence for each dependency that is not met. */
export function unmetDependencies(
  task: BoardTask,
  read: (id: string) => Reading | undefined,
  isMet = ({ state }: BoardTask) => isDone(state),
): string[] {
  if (task.state.waived) return [];
  const { dependsOn, supersedes } = task.contract;
  const replaced = supersedes === undefined ? undefined : read(supersedes)?.task;
  const unmet = dependsOn.flatMap((id) => {
    const reading = read(id);
    if (!reading?.task) return [`${id} is ${reading ? 'quarantined' : 'not on the board'}`];
    const { state } = reading.task;
    return isMet(reading.task) ? [] : [`needs ${id}, which is ${(state.outcome ?? state.status).replaceAll('_', ' ')}`];
  });
  if (replaced && isUnfinished(replaced.state)) unmet.push(`replaces ${supersedes}, which user has yet to supersede`);
  return unmet;
}

/** ccloop's workers build on each other's deliveries, and need not wait until a person accepts them. */
export function isDelivered({ state, trail }: BoardTask): boolean {
  const awaitsPerson =
    state.status === 'awaiting_review' || (state.status === 'awaiting_user_approval' && state.passed);
  const change = trail.findLast(({ action, params }) => action === 'submit' || params.change)?.params.change;
  return isDone(state) || (awaitsPerson && change?.to === 'review');
}

/** The task after one more event, or nothing if the table has no such move. */
export function advance(task: BoardTask | undefined, dir: string, event: LedgerEvent): BoardTask | undefined {
  const { seq, hash, at, action, actor, requestId } = event;
  const params = Params.safeParse(event.params).data;
  const facts = Facts.safeParse(event.facts ?? {}).data;
  if (!params || !facts) return undefined;
  const parsed = { seq, at, action, actor, requestId, params, facts };
  const moved = (before: Omit<BoardTask, 'state' | 'head' | 'updatedAt'>, state: BoardState): BoardTask => {
    const trail = [...before.trail, { ...parsed, after: state }];
    return { ...before, state, trail, head: { seq, hash }, updatedAt: at };
  };
  if (!task) {
    const contract = action === 'create' ? Contract.safeParse(event.params).data : undefined;
    if (!contract) return undefined;
    const derived = { brief: renderBrief(contract), roles: rolesOf(contract.body) };
    const state = facts.imported ?? firstState(contract.governance || contract.type === 'decision');
    return moved({ id: contract.id, dir, contract, ...derived, trail: [], createdAt: at }, state);
  }
  // Imported events come before all others.
  if (facts.imported) return task.trail.at(-1)?.facts.imported && moved(task, facts.imported);
  if (!isAction(action) || !MOVES[action].from.includes(task.state.status)) return undefined;
  return moved(task, { ...task.state, ...MOVES[action].effect(task.state, parsed, task.contract.governance) });
}

export function renderStatus(task: BoardTask): string {
  return `${JSON.stringify({ ...statusOf(task), contract_fingerprint: fingerprint(task.contract) }, null, 2)}\n`;
}

export function statusOf({ id, state, updatedAt, head }: BoardTask) {
  return { v: 1, id, ...state, updatedAt, head };
}

function verify(id: string, dir: string, seen: Snapshot): Reading {
  const found = { id, faults: [], fixable: false, pending: seen.journal === 'pending' };
  const untouched = Object.values(seen.files).every((text) => text === undefined);
  if (seen.events === '' && seen.journal === 'none' && untouched) return found;

  const { events, fault } = readChain(seen.events);
  let replayed: BoardTask | undefined;
  const broken = (problem: string): Reading => ({ ...found, replayed, faults: [problem] });
  for (const event of events) {
    const next = advance(replayed, dir, event);
    if (!next) return broken(`event ${event.seq} (${event.action}) is not a move that the board allows`);
    replayed = next;
  }
  if (fault) return broken(fault);
  if (seen.journal === 'damaged') return broken(`${JOURNAL} is damaged`);
  const status = parseJson(seen.files[STATUS]);
  const head = Head.safeParse(Object(status).head).data;
  // A status that is merely behind is an old copy, and can be repaired; any other mismatch means that events were lost.
  const lost = head && events[head.seq - 1]?.hash !== head.hash && headFault(events, head, STATUS);
  if (lost || !replayed) return broken(lost || 'events.jsonl is missing or empty');
  if (replayed.id !== id) return broken(`its folder holds the task ${replayed.id}`);

  // A status need not repeat the contract's fingerprint.
  const repeated = { contract_fingerprint: fingerprint(replayed.contract) };
  const intact = {
    [CARD]: sha256(seen.files[CARD]?.replaceAll('\r\n', '\n') ?? '') === replayed.trail[0]?.facts.card,
    [CONTRACT]: fingerprint(parseJson(seen.files[CONTRACT])) === fingerprint({ v: 1, ...replayed.contract }),
    [STATUS]: fingerprint({ ...repeated, ...Object(status) }) === fingerprint({ ...repeated, ...statusOf(replayed) }),
  };
  const faults = Object.entries(intact).flatMap(([name, same]) =>
    same ? [] : [`${name} ${seen.files[name] === undefined ? 'is missing' : 'was edited'}`],
  );
  return { ...found, task: faults.length === 0 ? replayed : undefined, replayed, faults, fixable: true };
}
