import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { eventAfter, fingerprint, NO_EVENTS, sha256 } from '../ledger/chain.ts';
import { Refusal } from '../text/errors.ts';
import { isoTime } from '../text/time.ts';
import { USER } from '../workflow/reviewers.ts';
import { findAgent, knownAgent, readAgents, withBoardLock } from './agents.ts';
import { Contract, renderCard, renderContract } from './contract.ts';
import { checked } from './input.ts';
import { CARD, CONTRACT, taskDir } from './layout.ts';
import { TAKEN } from './preconditions.ts';
import { rolesOf } from './roles.ts';
import { isUnfinished } from './state.ts';
import { type BoardTask, readTask, requireTask } from './tasks.ts';
import { land, type Moved, move, withTaskLock } from './transition.ts';
import { activeUnder, addUnder, normalKey } from './work-keys.ts';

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
      checkRoles(root, contract);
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

/** Further work under an unfinished task's key belongs to that task, so none is made. */
export function continuedTask(root: string, id: string, workKey: string): BoardTask {
  const task = requireTask(root, id);
  if (!isUnfinished(task.state)) throw new Refusal(`${id} is ${task.state.status}. Give --follow-up-of ${id} instead.`);
  if (normalKey(task.contract.workKey) === normalKey(workKey.trim())) return task;
  throw new Refusal(`To continue ${id}, give its work key: ${task.contract.workKey}.`);
}

/** A task can name only tasks that are older than itself, so dependencies never form a cycle. */
function checkLinks(root: string, { id, dependsOn, supersedes, followUpOf }: Contract): void {
  const missing = dependsOn.find((other) => !readTask(root, other));
  if (missing)
    throw new Refusal(`Cannot create ${id}: it depends on ${missing}, which is not on the board. Create that first.`);
  if (followUpOf !== undefined && isUnfinished(requireTask(root, followUpOf).state)) {
    throw new Refusal(`Cannot create ${id}: ${followUpOf} is unfinished. To wait for it, give --depends-on instead.`);
  }
  if (supersedes === undefined) return;
  if (dependsOn.includes(supersedes))
    throw new Refusal(`Cannot create ${id}: it depends on the task that it supersedes.`);
  requireTask(root, supersedes);
}

function checkRoles(root: string, { id, body }: Contract): void {
  const { fault, executor, reviewer } = rolesOf(body);
  const stranger = [executor, reviewer].find((name) => name && !findAgent(readAgents(root), name));
  const problem = fault ?? (stranger && `its body locks it to ${stranger}, which is not a registered agent`);
  if (problem) throw new Refusal(`Cannot create ${id}: ${problem}. To only mention such a key, put it in backticks.`);
}

/** Only user's replacement may take over the key of the task that it supersedes. */
function reserveWorkKey(root: string, { id, workKey, supersedes, createdBy }: Contract): void {
  const rival = activeUnder(root, workKey).find((other) => other !== supersedes || createdBy !== USER);
  if (rival) throw new Refusal(`Cannot create ${id}: the work key ${workKey} is already active in ${rival}.`, TAKEN);
  addUnder(root, workKey, id);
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

/** An agent's replacement waits until user supersedes the old task. */
async function retirePredecessor(root: string, { id, supersedes, createdBy }: Contract): Promise<void> {
  if (supersedes === undefined || createdBy !== USER) return;
  await withTaskLock(root, supersedes, () => {
    const old = requireTask(root, supersedes);
    if (!isUnfinished(old.state)) return;
    const params = { replacementTask: id };
    move(root, old, { action: 'supersede', actor: createdBy, requestId: `superseded-by:${id}`, params }, Date.now());
  });
}
