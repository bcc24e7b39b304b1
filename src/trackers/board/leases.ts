import type { Action } from '../../board/moves.ts';
import { hasExpired, type Params } from '../../board/state.ts';
import type { BoardTask } from '../../board/tasks.ts';
import { type Moved, move, sweepTask } from '../../board/transition.ts';
import { Refusal } from '../../text/errors.ts';
import { HOUR } from '../../text/time.ts';
import type { Task, TaskState } from '../../workflow/task.ts';
import type { Claim, ClaimResult } from '../tracker.ts';
import type { Access } from './access.ts';
import { type Identities, objectionToReviewer } from './worker.ts';
import type { WorkerView } from './worker-view.ts';

export interface LeaseOptions extends Identities {
  root: string;
  /** Whether the claim with this op has a run here that is not finished. */
  isUnderWay?(op: string): boolean;
}

const CLAIMS: Record<Claim['role'], Partial<Record<TaskState, Action>>> = {
  author: { todo: 'claim', paused: 'resume', review: 'rework' },
  reviewer: { verifying: 'hold' },
};

/** Takes, keeps and gives up one worker's leases. */
export class Leases {
  readonly #options: LeaseOptions;
  readonly #access: Access;
  readonly #view: WorkerView;

  constructor(options: LeaseOptions, access: Access, view: WorkerView) {
    this.#options = options;
    this.#access = access;
    this.#view = view;
  }

  async claim({ id, state }: Task, claim: Claim): Promise<ClaimResult> {
    const result = await this.#access.locked(id, (task) => this.#take(task, state, claim));
    return result ?? lost('it is quarantined, or gone from the board');
  }

  async renew(id: string, expiresAt?: string): Promise<void> {
    await this.#access.locked(id, (task) => {
      const { lease, status } = task.state;
      if (!lease || !this.#view.isMine(lease.holder) || lease.expiresAt === expiresAt) return;
      this.#move(task, status === 'claimed' ? 'renew' : 'hold', `renew:${task.head.hash}`, { op: lease.op, expiresAt });
    });
  }

  /** A claimed task cannot be ownerless on a board, so one that nobody else has moved is left paused. */
  async abandon(id: string, claim: Claim, reason: string): Promise<void> {
    await this.#access.locked(id, (task) => {
      if (!this.#view.isHeld(task, claim)) return;
      this.#move(task, claim.role === 'author' ? 'pause' : 'hold', `abandon:${claim.op}`, { reason });
    });
  }

  /**
   * Sweeps the lease if it has expired. The tick renews the claims of live runs, but only after it has listed the
   * board, so two kinds are kept alive here: work that came back and has no run yet, and a run's lease that ran out
   * while the machine slept or no supervisor was there.
   */
  async renewOrSweep({ id, state }: BoardTask, now: number): Promise<void> {
    const { root, worker, isUnderWay } = this.#options;
    const { lease, idle } = state;
    if (!lease) return;
    if (idle && this.#view.isMine(lease.holder)) {
      if (hasExpired(state, now + HOUR)) await this.renew(id);
    } else if (hasExpired(state, now)) {
      if (isUnderWay?.(lease.op)) await this.renew(id);
      else await sweepTask(root, id, worker.name, now);
    }
  }

  #take(task: BoardTask, planned: TaskState, claim: Claim): ClaimResult {
    if (this.#view.isHeld(task, claim)) return { won: true };
    const { round, lease, status } = task.state;
    const present = this.#view.stateOf(task);
    const action = present === planned && String(round) === claim.round && CLAIMS[claim.role][planned];
    if (!action) return lost(`it is ${present ?? status} now${lease ? `, with ${lease.holder}` : ''}`);
    const isAnothers = lease && !this.#view.isMine(lease.holder) && Date.parse(lease.expiresAt) > Date.now();
    if (action === 'hold' && isAnothers) return lost(`${lease.holder} is having it reviewed`);
    const objection = action === 'hold' && objectionToReviewer(this.#options.root, task, this.#options);
    if (objection) return lost(objection);
    try {
      const { repeated } = this.#move(task, action, `claim:${claim.op}`, { op: claim.op, expiresAt: claim.expiresAt });
      return repeated ? lost('this claim has ended') : { won: true };
    } catch (error) {
      if (error instanceof Refusal) return lost(error.message);
      throw error;
    }
  }

  #move(task: BoardTask, action: Action, requestId: string, params: Params): Moved {
    const { root, worker } = this.#options;
    const request = { action, actor: worker.name, requestId, params: { model: worker.model, ...params } };
    return move(root, task, request, Date.now());
  }
}

function lost(reason: string): ClaimResult {
  return { won: false, reason };
}
