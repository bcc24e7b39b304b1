import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { eventAfter, fingerprint, NO_EVENTS, sha256 } from '../ledger/chain.ts';
import { readText, writeText } from '../storage/files.ts';
import { Refusal } from '../text/errors.ts';
import { isoTime } from '../text/time.ts';
import { USER } from '../workflow/reviewers.ts';
import { knownAgent, readAgents, withBoardLock } from './agents.ts';
import { Contract, renderCard, renderContract } from './contract.ts';
import { checked } from './input.ts';
import { CARD, CONTRACT, taskDir, workKeysDir } from './layout.ts';
import { TAKEN } from './preconditions.ts';
import { isUnfinished } from './state.ts';
import { type BoardTask, readTask, requireTask } from './tasks.ts';
import { land, type Moved, move, withTaskLock } from './transition.ts';

/** Creates the task that `draft` describes. The same draft again succeeds, and finishes what a crash left undone. */
export async function createTask(root: string, draft: unknown, requestId = 'create'): Promise<Moved> {
  const asked = checked(Contract, draft, 'The task');
  const contract = { ...asked, createdBy: knownAgent(readAgents(root), asked.createdBy).name };
  const { id, createdBy, requiredCaps, delivery } = contract;
  if (delivery === 'declare_done' && !requiredCaps.includes(createdBy.toLowerCase())) {
    const delegating = `${createdBy} is not among the required caps, so it is delegating`;
    throw new Refusal(`Cannot create ${id}: ${delegating}. Give --delivery return_result or pass_to_next.`);
  }
  return withBoardLock(root, async () => {
    const repeated = readTask(root, id) !== undefined;
    if (!repeated) {
      checkLinks(root, contract);
      reserveWorkKey(root, contract);
      mkdirSync(join(taskDir(root, id), 'output'), { recursive: true });
    }
    const task = await withTaskLock(root, id, () =>
      repeated ? requireTask(root, id) : write(root, contract, requestId),
    );
    if (fingerprint(task.contract) !== fingerprint(contract)) {
      throw new Refusal(`Cannot create ${id}: that id is taken by a different task. Choose another.`, TAKEN);
    }
    await retirePredecessor(root, contract);
    return { task, repeated };
  });
}

/** A task can name only tasks that are older than itself, so dependencies never form a cycle. */
function checkLinks(root: string, { id, dependsOn, supersedes, createdBy }: Contract): void {
  const missing = dependsOn.find((other) => !readTask(root, other));
  if (missing)
    throw new Refusal(`Cannot create ${id}: it depends on ${missing}, which is not on the board. Create that first.`);
  if (supersedes === undefined) return;
  if (dependsOn.includes(supersedes))
    throw new Refusal(`Cannot create ${id}: it depends on the task that it supersedes.`);
  if (isUnfinished(requireTask(root, supersedes).state) && createdBy !== USER) {
    throw new Refusal(`Cannot create ${id}: ${supersedes} is unfinished, and only user may supersede it.`);
  }
}

/** Each key's file lists the tasks that may be active under it, so no create has to read the whole board. */
function reserveWorkKey(root: string, { id, workKey, supersedes }: Contract): void {
  const file = join(workKeysDir(root), sha256(workKey.normalize('NFKC').toLowerCase()));
  const active = (readText(file)?.split('\n') ?? []).filter((other) => {
    const reading = other ? readTask(root, other) : undefined;
    return reading && (!reading.task || isUnfinished(reading.task.state));
  });
  const rival = active.find((other) => other !== supersedes);
  if (rival) throw new Refusal(`Cannot create ${id}: the work key ${workKey} is already active in ${rival}.`, TAKEN);
  writeText(file, [...active, id].join('\n'));
}

function write(root: string, contract: Contract, requestId: string): BoardTask {
  const card = renderCard(contract);
  const entry = {
    action: 'create',
    actor: contract.createdBy,
    requestId,
    params: contract,
    facts: { card: sha256(card) },
  };
  const event = eventAfter(NO_EVENTS, isoTime(Date.now()), entry);
  return land(root, undefined, taskDir(root, contract.id), event, {
    [CARD]: card,
    [CONTRACT]: renderContract(contract),
  });
}

async function retirePredecessor(root: string, { id, supersedes, createdBy }: Contract): Promise<void> {
  if (supersedes === undefined) return;
  await withTaskLock(root, supersedes, () => {
    const old = requireTask(root, supersedes);
    if (!isUnfinished(old.state)) return;
    const params = { replacementTask: id };
    move(root, old, { action: 'supersede', actor: createdBy, requestId: `superseded-by:${id}`, params }, Date.now());
  });
}
