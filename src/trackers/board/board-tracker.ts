import { join } from 'node:path';
import { isBoard } from '../../board/agents.ts';
import { Catalogue } from '../../board/catalogue.ts';
import { changesFile } from '../../board/layout.ts';
import type { Action } from '../../board/moves.ts';
import { hasExpired, type Params } from '../../board/standing.ts';
import { type BoardTask, readTask, requireTask, unmetDependencies } from '../../board/tasks.ts';
import { move, sweepTask, transition, withTaskLock } from '../../board/transition.ts';
import type { Environment } from '../../processes/spawn.ts';
import { writeText } from '../../storage/files.ts';
import type { Change } from '../../workflow/change.ts';
import { Refusal } from '../../workflow/errors.ts';
import type { History } from '../../workflow/history.ts';
import { USER } from '../../workflow/reviewers.ts';
import type { Task, TaskState } from '../../workflow/task.ts';
import { HOUR } from '../../workflow/time.ts';
import type { Claim, ClaimResult, Delivery, NewTask, TaskContext, Tracker } from '../tracker.ts';
import { applyChange, filtered, PATCH, requestIdOf } from './changes.ts';
import { historyInQuarantine, historyOf } from './history.ts';
import { addTask } from './new-task.ts';
import { Outlook } from './outlook.ts';
import { referencesOf } from './references.ts';
import { type Crew, checkReviewer, registerWorker } from './worker.ts';

export { registerWorker };

export interface BoardOptions extends Crew {
  root: string;
  filter: (text: string) => string;
  env?: Environment;
  /** For a dry run: reading neither sweeps nor registers, and a write throws. */
  readOnly?: boolean;
  /** Whether the claim with this op has a run here that is not finished. */
  isUnderWay?(op: string): boolean;
  /** Whether the instance has ever run a task, so that its board must exist. */
  hasRun?(): boolean;
}

const CLAIMS: Record<Claim['role'], Partial<Record<TaskState, Action>>> = {
  author: { todo: 'claim', paused: 'resume', review: 'rework' },
  reviewer: { verifying: 'hold' },
};

export class BoardTracker implements Tracker {
  readonly takesVerdicts = true;
  readonly newsFiles: string[];
  readonly #options: BoardOptions;
  readonly #root: string;
  readonly #catalogue: Catalogue;
  readonly #outlook: Outlook;
  #registered = false;

  constructor(options: BoardOptions) {
    this.#options = options;
    this.#root = options.root;
    this.newsFiles = [changesFile(options.root)];
    this.#catalogue = new Catalogue(options.root);
    this.#outlook = new Outlook(options.root, options, this.#catalogue);
  }

  async list(): Promise<Task[]> {
    this.#requireBoard();
    if (!this.#options.readOnly) await this.#prepareToWrite();
    this.#catalogue.refresh();
    if (!this.#options.readOnly) await this.#tendLeases();
    return this.#outlook.all();
  }

  async read(id: string): Promise<Task | 'closed'> {
    this.#requireBoard();
    return this.#outlook.one(id) ?? 'closed';
  }

  async history(shown: Task): Promise<History> {
    const task = this.#catalogue.look(shown.id)?.task;
    if (!task) return historyInQuarantine(shown);
    return { ...historyOf(task, this.#options.worker.name, Date.now()), blockedByCcloop: shown.state === 'blocked' };
  }

  async blockers({ id }: Task): Promise<string[]> {
    const task = (this.#catalogue.get(id) ?? this.#catalogue.look(id))?.task;
    return task ? unmetDependencies(task, (other) => this.#catalogue.look(other)) : [];
  }

  async context({ id }: Task): Promise<TaskContext> {
    this.#catalogue.refresh();
    return { references: referencesOf(requireTask(this.#root, id), this.#catalogue), attachments: [] };
  }

  async pull(): Promise<undefined> {}

  async claim({ id, state }: Task, claim: Claim): Promise<ClaimResult> {
    const lost = (reason: string): ClaimResult => ({ won: false, reason });
    const result = await this.#locked(id, (task): ClaimResult => {
      if (this.#outlook.isHeld(task, claim)) return { won: true };
      const { round, lease, status } = task.standing;
      const present = this.#outlook.stateOf(task);
      const action = present === state && String(round) === claim.round && CLAIMS[claim.role][state];
      if (!action) return lost(`it is ${present ?? status} now${lease ? `, with ${lease.holder}` : ''}`);
      if (
        action === 'hold' &&
        lease &&
        !this.#outlook.isMine(lease.holder) &&
        Date.parse(lease.expiresAt) > Date.now()
      ) {
        return lost(`${lease.holder} is having it reviewed`);
      }
      try {
        if (action === 'hold') checkReviewer(this.#root, task, this.#options);
        const repeated = this.#move(task, action, `claim:${claim.op}`, { op: claim.op, expiresAt: claim.expiresAt });
        return repeated ? lost('this claim has ended') : { won: true };
      } catch (error) {
        if (error instanceof Refusal) return lost(error.message);
        throw error;
      }
    });
    return result ?? lost('it is quarantined, or gone from the board');
  }

  async renew(id: string, expiresAt?: string): Promise<void> {
    await this.#locked(id, (task) => {
      const { lease, status } = task.standing;
      if (!lease || !this.#outlook.isMine(lease.holder) || lease.expiresAt === expiresAt) return;
      this.#move(task, status === 'claimed' ? 'renew' : 'hold', `renew:${task.head.hash}`, { op: lease.op, expiresAt });
    });
  }

  async holds(id: string, claim: Claim): Promise<boolean> {
    this.#requireBoard();
    return readTask(this.#root, id) !== undefined && this.#outlook.isHeld(requireTask(this.#root, id), claim);
  }

  /** A claimed task cannot be ownerless on a board, so one that nobody else has moved is left paused. */
  async abandon(id: string, claim: Claim, reason: string): Promise<void> {
    await this.#locked(id, (task) => {
      if (!this.#outlook.isHeld(task, claim)) return;
      const action = claim.role === 'author' ? 'pause' : 'hold';
      this.#move(task, action, `abandon:${claim.op}`, { reason: this.#options.filter(reason) });
    });
  }

  async deliver(id: string, delivery: Delivery): Promise<undefined> {
    const patch = await delivery.patch();
    await this.#locked(id, (task) => writeText(join(task.dir, PATCH), patch));
  }

  async record(id: string, change: Change): Promise<'recorded' | 'void'> {
    this.#requireBoard();
    const result = await this.#locked(id, (task) => {
      if (task.trail.some(({ requestId }) => requestId === requestIdOf(change))) return 'recorded';
      if (String(task.standing.round) !== change.round || this.#outlook.stateOf(task) !== change.from) return 'void';
      if (change.cause === 'expired' && !hasExpired(task.standing, Date.now())) return 'void';
      applyChange(this.#root, task, filtered(change, this.#options.filter), this.#options);
      return 'recorded';
    });
    // A quarantined task has not moved on: this says what is wrong, and the change can be tried again.
    if (!result && readTask(this.#root, id)) requireTask(this.#root, id);
    return result ?? 'void';
  }

  async create(task: NewTask): Promise<Pick<Task, 'id' | 'ref'>> {
    await this.#prepareToWrite();
    const { filter } = this.#options;
    const id = await addTask(this.#root, { ...task, title: filter(task.title), body: filter(task.body) });
    return { id, ref: id };
  }

  async reply(id: string, text: string, op: string): Promise<void> {
    await this.#prepareToWrite();
    const params = { remark: this.#options.filter(text) };
    await transition(this.#root, id, { action: 'note', actor: USER, requestId: `reply:${op}`, params });
  }

  quota(): undefined {}

  /** Keeps the tasks that came back to this worker while they wait for an account, and sweeps what has expired. */
  async #tendLeases(): Promise<void> {
    const now = Date.now();
    for (const { id, task } of this.#catalogue.all()) {
      if (!task?.standing.lease) continue;
      const { standing } = task;
      const { holder, op = '' } = task.standing.lease;
      if (standing.idle && this.#outlook.isMine(holder)) {
        if (hasExpired(standing, now + HOUR)) await this.renew(id);
      } else if (hasExpired(standing, now)) {
        // A lease also runs out while the machine sleeps, or no supervisor is there to renew it.
        if (this.#options.isUnderWay?.(op)) await this.renew(id);
        else await sweepTask(this.#root, id, this.#options.worker.name, now);
      }
      this.#catalogue.look(id);
    }
  }

  /** A folder that is not there, as on a disk that is not mounted, does not mean that every task is closed. */
  #requireBoard(): void {
    if (isBoard(this.#root) || !(this.#registered || this.#options.hasRun?.())) return;
    throw new Error(`There is no board at ${this.#root}. Check BOARD_ROOT, or start one with \`ccloop add\`.`);
  }

  async #prepareToWrite(): Promise<void> {
    const { readOnly, worker, reviewer } = this.#options;
    if (readOnly) throw new Error(`The board at ${this.#root} was opened for a dry run, and cannot be written.`);
    if (this.#registered) return;
    for (const party of reviewer ? [worker, reviewer] : [worker]) await registerWorker(this.#root, party);
    this.#registered = true;
  }

  /** Nothing if the task is quarantined or gone. */
  async #locked<T>(id: string, work: (task: BoardTask) => T): Promise<T | undefined> {
    await this.#prepareToWrite();
    if (!this.#catalogue.look(id)) return undefined;
    return withTaskLock(this.#root, id, () => {
      const task = readTask(this.#root, id)?.task;
      return task && work(task);
    });
  }

  #move(task: BoardTask, action: Action, requestId: string, params: Params): boolean {
    const { name, model } = this.#options.worker;
    return move(this.#root, task, { action, actor: name, requestId, params: { model, ...params } }, Date.now())
      .repeated;
  }
}
