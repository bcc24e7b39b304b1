import { type Agent, findAgent, modelProblem, readAgents, standardProfile } from '../../board/agents.ts';
import { executorProblem } from '../../board/eligibility.ts';
import type { TaskCache } from '../../board/task-cache.ts';
import { type BoardTask, isDelivered, type Reading, unmetDependencies } from '../../board/tasks.ts';
import { sameName } from '../../workflow/reviewers.ts';
import type { Task, TaskState } from '../../workflow/task.ts';
import type { Claim } from '../tracker.ts';
import { listed, listedInQuarantine, shownState } from './listing.ts';
import { type Identities, objectionToReviewer } from './worker.ts';

type Read = (id: string) => Reading | undefined;

/** The board's tasks as one worker sees them. */
export class WorkerView {
  readonly #root: string;
  readonly #identities: Identities;
  readonly #cache: TaskCache;
  readonly #modelProblem: string | undefined;

  constructor(root: string, identities: Identities, cache: TaskCache) {
    this.#root = root;
    this.#identities = identities;
    this.#cache = cache;
    const { name, level, model } = identities.worker;
    this.#modelProblem = modelProblem({ name, ...standardProfile(name, level, []) }, model);
  }

  /** As the cache last read them. */
  all(): Task[] {
    const self = this.#self();
    return this.#cache.all().flatMap((reading) => this.#shown(reading, self, (id) => this.#cache.get(id)) ?? []);
  }

  /** Read afresh. Nothing for a task that is finished or gone. */
  one(id: string): Task | undefined {
    const reading = this.#cache.read(id);
    return reading && this.#shown(reading, this.#self());
  }

  isMine(name: string): boolean {
    return sameName(name, this.#identities.worker.name);
  }

  isHeld(task: BoardTask, claim: Claim): boolean {
    const { lease, round } = task.state;
    const state = claim.role === 'author' ? 'running' : 'verifying';
    const mine = lease?.op === claim.op && this.isMine(lease.holder);
    return mine && String(round) === claim.round && this.stateOf(task) === state;
  }

  stateOf(task: BoardTask, read: Read = (id) => this.#cache.read(id)): TaskState | undefined {
    const waits = task.state.status === 'open' && unmetDependencies(task, read, isDelivered).length > 0;
    const hasReviewer = this.#identities.reviewer !== undefined && this.isMine(task.state.executor?.name ?? '');
    return shownState(task, { waits, hasReviewer });
  }

  #self(): Agent {
    const { name, level } = this.#identities.worker;
    return findAgent(readAgents(this.#root), name) ?? { name, ...standardProfile(name, level, []) };
  }

  #shown(reading: Reading, self: Agent, read?: Read): Task | undefined {
    const { task } = reading;
    if (!task) return listedInQuarantine(reading);
    const state = this.stateOf(task, read);
    return state && listed(task, state, this.#whyIneligible(task, state, self));
  }

  #whyIneligible(task: BoardTask, state: TaskState, self: Agent): string | undefined {
    if (state === 'verifying') return objectionToReviewer(this.#root, task, this.#identities);
    return task.state.status === 'open'
      ? (executorProblem(task, self, this.#identities.worker.model) ?? this.#modelProblem)
      : undefined;
  }
}
