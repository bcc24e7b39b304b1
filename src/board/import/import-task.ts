import { appendFileSync, existsSync, lstatSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { fingerprint, parseJson } from '../../ledger/chain.ts';
import { EVENTS, JOURNAL } from '../../ledger/ledger.ts';
import { readLossyText, writeText } from '../../storage/files.ts';
import { Refusal } from '../../text/errors.ts';
import { withBoardLock } from '../agents.ts';
import { renderCard, renderContract } from '../contract.ts';
import { CARD, CONTRACT, changesFile, isTaskId, STATUS, taskDir } from '../layout.ts';
import { isUnfinished, UNFINISHED } from '../state.ts';
import { advance, type BoardTask, readTask, renderStatus } from '../tasks.ts';
import { addUnder } from '../work-keys.ts';
import { contractOf } from './convert-contract.ts';
import { type Conversion, eventsOf } from './convert-history.ts';
import { type OriginalTask, PENDING, PENDING_RECONCILE, readOriginalTask } from './original-task.ts';

/** In a task's folder and in the board's: the original's own files, as they were. */
export const KEPT = 'ai-task-board';
export const EXACT_COPY = { recursive: true, preserveTimestamps: true, verbatimSymlinks: true, force: false };

export interface ImportedTask {
  task: BoardTask;
  isNew: boolean;
  detail?: string;
}

/** The task appears whole or not at all. One that is already there is left as it is. */
export async function importTask(source: string, root: string, id: string): Promise<ImportedTask> {
  const from = taskDir(source, id);
  if (lstatSync(from).isSymbolicLink()) throw new Refusal('It is a link, which ai-task-board does not follow either.');
  const original = readOriginalTask(from);
  const contract = contractOf(id, original);
  if (existsSync(taskDir(root, id))) return { task: earlierCopy(root, { contract, original }), isNew: false };

  const staging = mkdtempSync(join(root, '.import-'));
  try {
    const dir = join(staging, id);
    await cp(from, dir, EXACT_COPY);
    if (fingerprint(readOriginalTask(dir)) !== fingerprint(original)) throw new Refusal('It changed during the copy.');
    const blocker = blockerOf(source, original);
    const task = convertInPlace({ contract, original, dir, blocker, now: Date.now() });
    await withBoardLock(root, () => {
      if (isUnfinished(task.state)) addUnder(root, contract.workKey, id);
      renameSync(dir, taskDir(root, id));
      appendFileSync(changesFile(root), `${id}\n`);
    });
    return { task, isNew: true, detail: blocker ?? (original.fault && `On its old board ${original.fault}.`) };
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

function convertInPlace(conversion: Conversion): BoardTask {
  const { contract, dir } = conversion;
  const events = eventsOf(conversion);
  let task: BoardTask | undefined;
  for (const event of events) {
    task = advance(task, dir, event);
    if (!task) break;
  }
  if (!task) throw new Refusal("One of its events is past the board's limits.");

  const kept = mkdtempSync(join(dir, '.kept-'));
  for (const name of [CARD, CONTRACT, STATUS, EVENTS, JOURNAL, PENDING, PENDING_RECONCILE, KEPT]) {
    if (existsSync(join(dir, name))) renameSync(join(dir, name), join(kept, name));
  }
  renameSync(kept, join(dir, KEPT));
  mkdirSync(join(dir, 'output'), { recursive: true });
  writeText(join(dir, EVENTS), events.map((event) => `${JSON.stringify(event)}\n`).join(''));
  writeText(join(dir, CARD), renderCard(contract));
  writeText(join(dir, CONTRACT), renderContract(contract));
  writeText(join(dir, STATUS), renderStatus(task));
  return task;
}

/** What the original would not schedule is not scheduled here. Finished work stays so only if its events agree. */
function blockerOf(source: string, { status: { status, family }, events, fault }: OriginalTask): string | undefined {
  const isFinished = !UNFINISHED.some((each) => each === status) && (events.at(-1)?.to_status ?? status) === status;
  const cause =
    (!isFinished && fault) || (status === 'open' && isFrozen(source, family) && `its family ${family} is frozen`);
  return cause ? `It was ${status} on its old board, but ${cause}. Check it, then reopen or cancel it.` : undefined;
}

function isFrozen(source: string, family: string | undefined): boolean {
  if (!family || !isTaskId(family)) return false;
  return Object(parseJson(readLossyText(join(source, 'families', family, STATUS)))).status === 'frozen';
}

function earlierCopy(root: string, { contract, original }: Pick<Conversion, 'contract' | 'original'>): BoardTask {
  const task = readTask(root, contract.id)?.task;
  if (!task || fingerprint(task.contract) !== fingerprint(contract)) {
    throw new Refusal('This board has another task with that id.');
  }
  const copied = new Set([undefined, ...task.trail.map(({ requestId }) => requestId)]);
  if (original.events.every(({ request_id }) => copied.has(request_id))) return task;
  throw new Refusal(`It has moved on since it was imported. To import it anew, move ${task.dir} off the board.`);
}
