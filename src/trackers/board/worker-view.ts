import { type Agent, findAgent, modelProblem, readAgents, standardProfile } from '../../board/agents.ts';
import type { Catalogue } from '../../board/catalogue.ts';
import { unfitness } from '../../board/preconditions.ts';
import { type BoardTask, type Reading, unmetDependencies } from '../../board/tasks.ts';
import { sameName } from '../../workflow/reviewers.ts';
import type { Task, TaskState } from '../../workflow/task.ts';
import type { Claim } from '../tracker.ts';
import { listed, listedInQuarantine, shownState } from './listing.ts';
import { objectionToReviewer, type Parties } from './worker.ts';

type Read = (id: string) => Reading | undefined;

/** The board's tasks as one worker sees them. */
export class WorkerView {
  readonly #root: string;
  readonly #parties: Parties;
  readonly #catalogue: Catalogue;
  readonly #modelProblem: string | undefined;

  constructor(root: string, parties: Parties, catalogue: Catalogue) {
    this.#root = root;
    this.#parties = parties;
    this.#catalogue = catalogue;
    const { name, level, model } = parties.worker;
    this.#modelProblem = modelProblem({ name, ...standardProfile(name, level, []) }, model);
  }

  /** As the catalogue last read them. */
  all(): Task[] {
    const self = this.#self();
    return this.#catalogue
      .all()
      .flatMap((reading) => this.#shown(reading, self, (id) => this.#catalogue.get(id)) ?? []);
  }

  /** Read afresh. Nothing for a task that is finished or gone. */
  one(id: string): Task | undefined {
    const reading = this.#catalogue.look(id);
    return reading && this.#shown(reading, this.#self());
  }

  isMine(name: string): boolean {
    return sameName(name, this.#parties.worker.name);
  }

  isHeld(task: BoardTask, claim: Claim): boolean {
    const { lease, round } = task.standing;
    const state = claim.role === 'author' ? 'running' : 'verifying';
    const mine = lease?.op === claim.op && this.isMine(lease.holder);
    return mine && String(round) === claim.round && this.stateOf(task) === state;
  }

  stateOf(task: BoardTask, read: Read = (id) => this.#catalogue.look(id)): TaskState | undefined {
    const waits = task.standing.status === 'open' && unmetDependencies(task, read).length > 0;
    const hasReviewer = this.#parties.reviewer !== undefined && this.isMine(task.standing.executor?.name ?? '');
    return shownState(task, { waits, hasReviewer });
  }

  #self(): Agent {
    const { name, level } = this.#parties.worker;
    return findAgent(readAgents(this.#root), name) ?? { name, ...standardProfile(name, level, []) };
  }

  #shown(reading: Reading, self: Agent, read?: Read): Task | undefined {
    const { task } = reading;
    if (!task) return listedInQuarantine(reading);
    const state = this.stateOf(task, read);
    return state && listed(task, state, this.#bar(task, state, self));
  }

  #bar(task: BoardTask, state: TaskState, self: Agent): string | undefined {
    if (state === 'verifying') return objectionToReviewer(this.#root, task, this.#parties);
    return task.standing.status === 'open' ? (unfitness(task, self) ?? this.#modelProblem) : undefined;
  }
}
