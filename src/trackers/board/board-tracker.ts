import { join } from 'node:path';
import { Catalogue } from '../../board/catalogue.ts';
import { changesFile } from '../../board/layout.ts';
import { hasExpired } from '../../board/state.ts';
import { readTask, requireTask, unmetDependencies } from '../../board/tasks.ts';
import { transition } from '../../board/transition.ts';
import { writeText } from '../../storage/files.ts';
import { Refusal } from '../../text/errors.ts';
import type { Change } from '../../workflow/change.ts';
import type { History } from '../../workflow/history.ts';
import { USER } from '../../workflow/reviewers.ts';
import type { Task } from '../../workflow/task.ts';
import type { Claim, ClaimResult, Delivery, NewTask, TaskContext, Tracker } from '../tracker.ts';
import { Access, type AccessOptions } from './access.ts';
import { applyChange, filtered, PATCH, requestIdOf } from './changes.ts';
import { historyInQuarantine, historyOf } from './history.ts';
import { type LeaseOptions, Leases } from './leases.ts';
import { type Added, addTask } from './new-task.ts';
import { referencesOf } from './references.ts';
import { WorkerView } from './worker-view.ts';

export interface BoardOptions extends AccessOptions, LeaseOptions {
  filter: (text: string) => string;
}

export class BoardTracker implements Tracker {
  readonly supportsAcceptReject = true;
  readonly watchPaths: string[];
  readonly #options: BoardOptions;
  readonly #root: string;
  readonly #catalogue: Catalogue;
  readonly #outlook: WorkerView;
  readonly #access: Access;
  readonly #leases: Leases;

  constructor(options: BoardOptions) {
    this.#options = options;
    this.#root = options.root;
    this.watchPaths = [changesFile(options.root)];
    this.#catalogue = new Catalogue(options.root);
    this.#outlook = new WorkerView(options.root, options, this.#catalogue);
    this.#access = new Access(options, this.#catalogue);
    this.#leases = new Leases(options, this.#access, this.#outlook);
  }

  async list(): Promise<Task[]> {
    this.#access.requireBoard();
    if (!this.#options.readOnly) await this.#access.prepareToWrite();
    this.#catalogue.refresh();
    if (!this.#options.readOnly) await this.#tendLeases();
    return this.#outlook.all();
  }

  async read(id: string): Promise<Task | 'closed'> {
    this.#access.requireBoard();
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

  claim(task: Task, claim: Claim): Promise<ClaimResult> {
    return this.#leases.claim(task, claim);
  }

  renew(id: string, expiresAt: string): Promise<void> {
    return this.#leases.renew(id, expiresAt);
  }

  async holds(id: string, claim: Claim): Promise<boolean> {
    this.#access.requireBoard();
    return readTask(this.#root, id) !== undefined && this.#outlook.isHeld(requireTask(this.#root, id), claim);
  }

  abandon(id: string, claim: Claim, reason: string): Promise<void> {
    return this.#leases.abandon(id, claim, this.#options.filter(reason));
  }

  async deliver(id: string, delivery: Delivery): Promise<undefined> {
    const patch = await delivery.patch();
    await this.#access.locked(id, (task) => writeText(join(task.dir, PATCH), patch));
  }

  async record(id: string, change: Change): Promise<'recorded' | 'void'> {
    this.#access.requireBoard();
    const result = await this.#access.locked(id, (task) => {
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

  async create(task: NewTask): Promise<Added & Pick<Task, 'ref'>> {
    await this.#access.prepareToWrite();
    const { filter } = this.#options;
    const added = await addTask(this.#root, { ...task, title: filter(task.title), body: filter(task.body) });
    return { ...added, ref: added.id };
  }

  async reply(id: string, text: string, op: string): Promise<void> {
    await this.#access.prepareToWrite();
    const { standing, trail } = requireTask(this.#root, id);
    const { status, executor } = standing;
    // Only ccloop's own workers attach a change to what they submit.
    const isOutsiders = !trail.findLast(({ action }) => action === 'submit')?.params.change;
    if (status.startsWith('awaiting') && executor && isOutsiders && !this.#outlook.isMine(executor.name)) {
      throw new Refusal(
        `${executor.name} delivered ${id}, and reads no replies. Reject it to send it back with your words.`,
      );
    }
    const params = { remark: this.#options.filter(text) };
    await transition(this.#root, id, { action: 'note', actor: USER, requestId: `reply:${op}`, params });
  }

  quota(): undefined {}

  async #tendLeases(): Promise<void> {
    const now = Date.now();
    for (const { id, task } of this.#catalogue.all()) {
      if (!task?.standing.lease) continue;
      await this.#leases.tend(task, now);
      this.#catalogue.look(id);
    }
  }
}
