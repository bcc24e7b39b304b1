import { join } from 'node:path';
import { changesFile } from '../../board/layout.ts';
import { hasExpired } from '../../board/state.ts';
import { TaskCache } from '../../board/task-cache.ts';
import { isDelivered, readTask, requireTask, unmetDependencies } from '../../board/tasks.ts';
import { move, transition } from '../../board/transition.ts';
import { writeText } from '../../storage/files.ts';
import { Refusal } from '../../text/errors.ts';
import { DAY, isoTime } from '../../text/time.ts';
import type { Change } from '../../workflow/change.ts';
import type { History } from '../../workflow/history.ts';
import { USER } from '../../workflow/reviewers.ts';
import type { Parent } from '../../workflow/stack.ts';
import type { Task } from '../../workflow/task.ts';
import type { Arrangement, Claim, ClaimResult, Delivery, NewTask, TaskContext, Tracker } from '../tracker.ts';
import { Access, type AccessOptions } from './access.ts';
import { applyChange, filtered, PATCH, requestIdOf } from './changes.ts';
import { historyInQuarantine, historyOf } from './history.ts';
import { type LeaseOptions, Leases } from './leases.ts';
import { listed } from './listing.ts';
import { type Added, addTask } from './new-task.ts';
import { parentsOf } from './parents.ts';
import { referencesOf } from './references.ts';
import { WorkerView } from './worker-view.ts';

export interface BoardOptions extends AccessOptions, LeaseOptions {
  filter: (text: string) => string;
}

const ACCEPTED_LATELY = 14 * DAY;

export class BoardTracker implements Tracker {
  readonly supportsAcceptReject = true;
  readonly watchPaths: string[];
  readonly #options: BoardOptions;
  readonly #root: string;
  readonly #cache: TaskCache;
  readonly #view: WorkerView;
  readonly #access: Access;
  readonly #leases: Leases;

  constructor(options: BoardOptions) {
    this.#options = options;
    this.#root = options.root;
    this.watchPaths = [changesFile(options.root)];
    this.#cache = new TaskCache(options.root);
    this.#view = new WorkerView(options.root, options, this.#cache);
    this.#access = new Access(options, this.#cache);
    this.#leases = new Leases(options, this.#access, this.#view);
  }

  async list(): Promise<Task[]> {
    this.#access.requireBoard();
    if (!this.#options.readOnly) await this.#access.prepareToWrite();
    this.#cache.refresh();
    if (!this.#options.readOnly) await this.#renewOrSweepLeases();
    return this.#view.all();
  }

  async read(id: string): Promise<Task | 'closed'> {
    this.#access.requireBoard();
    return this.#view.one(id) ?? 'closed';
  }

  async history(shown: Task): Promise<History> {
    const task = this.#cache.read(shown.id)?.task;
    if (!task) return historyInQuarantine(shown);
    return { ...historyOf(task, this.#options.worker.name, Date.now()), blockedByCcloop: shown.state === 'blocked' };
  }

  async blockers({ id }: Task): Promise<string[]> {
    const task = (this.#cache.get(id) ?? this.#cache.read(id))?.task;
    return task ? unmetDependencies(task, (other) => this.#cache.read(other), isDelivered) : [];
  }

  async parents({ id }: Task): Promise<Parent[]> {
    const task = this.#cache.read(id)?.task;
    return task ? parentsOf(task, this.#cache) : [];
  }

  accepted(): Task[] {
    const since = isoTime(Date.now() - ACCEPTED_LATELY);
    return this.#cache.all().flatMap(({ task }) => {
      const isWanted = task?.state.status === 'done' && task.updatedAt > since;
      return isWanted && task.trail.some(({ params }) => params.change?.branch) ? listed(task, 'review') : [];
    });
  }

  async context({ id }: Task): Promise<TaskContext> {
    this.#cache.refresh();
    return { references: referencesOf(requireTask(this.#root, id), this.#cache), attachments: [] };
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
    return readTask(this.#root, id) !== undefined && this.#view.isHeld(requireTask(this.#root, id), claim);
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
      if (String(task.state.round) !== change.round || this.#view.stateOf(task) !== change.from) return 'void';
      if (change.cause === 'expired' && !hasExpired(task.state, Date.now())) return 'void';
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
    const added = await addTask(this.#root, {
      ...task,
      title: filter(task.title),
      body: filter(task.body),
      key: task.key && filter(task.key),
    });
    return { ...added, ref: added.id };
  }

  async arrange(id: string, params: Arrangement, op: string): Promise<void> {
    await this.#access.prepareToWrite();
    await transition(this.#root, id, { action: 'arrange', actor: USER, requestId: `arrange:${op}`, params });
  }

  async cancel({ id, state }: Task, op: string): Promise<void> {
    const params = { reason: 'Cancelled by the operator.' };
    const cancelled = await this.#access.locked(id, (task) => {
      const present = this.#view.stateOf(task);
      if (present && present !== state) throw new Refusal(`${id} has just moved. Look at it again.`);
      return move(this.#root, task, { action: 'cancel', actor: USER, requestId: `cancel:${op}`, params }, Date.now());
    });
    // This says what is wrong with a quarantined task.
    if (!cancelled) requireTask(this.#root, id);
  }

  async reply(id: string, text: string, op: string): Promise<void> {
    await this.#access.prepareToWrite();
    const { state, trail } = requireTask(this.#root, id);
    const { status, executor } = state;
    // Only ccloop's own workers attach a change to what they submit.
    const isOutsiders = !trail.findLast(({ action }) => action === 'submit')?.params.change;
    if (status.startsWith('awaiting') && executor && isOutsiders && !this.#view.isMine(executor.name)) {
      throw new Refusal(
        `${executor.name} delivered ${id}, and reads no replies. Reject it to send it back with your words.`,
      );
    }
    const params = { remark: this.#options.filter(text) };
    await transition(this.#root, id, { action: 'note', actor: USER, requestId: `reply:${op}`, params });
  }

  quota(): undefined {}

  async #renewOrSweepLeases(): Promise<void> {
    const now = Date.now();
    for (const { id, task } of this.#cache.all()) {
      if (!task?.state.lease) continue;
      await this.#leases.renewOrSweep(task, now);
      this.#cache.read(id);
    }
  }
}
