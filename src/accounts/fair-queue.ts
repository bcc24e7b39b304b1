import { SECOND } from '../text/time.ts';
import { rankOf } from '../workflow/priority.ts';
import type { Priority } from '../workflow/task.ts';

/** What the turns are about. A resource is an account, or a run slot on the machine. */
export interface Resources {
  /** Never rejects. */
  isFree(resource: string): Promise<boolean>;
  /** Resolves when a tick that began after this call is over. */
  wake(instance: string): Promise<unknown>;
}

export interface Pace {
  /** How long a free resource is kept for the instance whose turn it is. */
  turnMs: number;
  /** The same for one that is known to need longer. */
  longestTurnMs: number;
  /** How often a wanted resource is looked at, since another process may free it. */
  lookMs: number;
}

interface Waiter {
  wants: string[];
  /** Of the task that it would start. */
  priority?: Priority;
  since: number;
}

interface Expected {
  willWant(resource: string): boolean;
  priority?: Priority;
}

interface Queue {
  /** Since when it has been seen free. */
  freeSince?: number;
  /** The instance that was woken for the free resource. */
  offer?: { instance: string; deadline: NodeJS.Timeout };
  /** Those that had their turn since it came free and left it there. Waking them again would be a hot loop. */
  passed: Set<string>;
  /** Those that overran their turn. They hold up nobody, but may still take it, or slow ticks would all starve. */
  late: Set<string>;
  looking?: 'now' | 'again';
}

/** Instances that wait for the same thing get it by their tasks' priority, and then in the order in which they began to wait. */
export class FairQueue {
  /** What each instance wants, the longest-waiting first. */
  readonly #waiters = new Map<string, Waiter>();
  /** Those that will want what their own runs have, as soon as those are published. */
  readonly #expected = new Map<string, Expected>();
  readonly #queues = new Map<string, Queue>();
  /** How long each waiter's last turn took it. Without this, one with a slow remote would lose every turn. */
  readonly #needs = new Map<string, number>();
  #poll?: NodeJS.Timeout;

  constructor(
    readonly resources: Resources,
    readonly pace: Pace = { turnMs: 2 * SECOND, longestTurnMs: 20 * SECOND, lookMs: SECOND / 4 },
  ) {}

  /** After each tick. An instance that has just started a run goes to the back. */
  report(instance: string, wants: string[], started: boolean, priority?: Priority): void {
    const { wants: before = [], since = Date.now() } = this.#waiters.get(instance) ?? {};
    let late = false;
    for (const resource of before) late = this.#queues.get(resource)?.late.delete(instance) || late;
    if (started || late || wants.length === 0) this.#waiters.delete(instance);
    if (wants.length > 0) this.#waiters.set(instance, { wants, priority, since: started ? Date.now() : since });
    else this.#needs.delete(instance);
    for (const resource of wants) {
      if (!this.#queues.has(resource)) this.#queues.set(resource, { passed: new Set(), late: new Set() });
    }
    for (const resource of new Set([...before, ...wants])) {
      if (started || !wants.includes(resource)) this.#queues.get(resource)?.passed.delete(instance);
      void this.#look(resource);
    }
  }

  /**
   * After each tick too. An account is free before its run is published, and until then the instance has no slot for its
   * next task. Unless it is kept for a moment, a task of lower priority gets every other turn.
   */
  expect(instance: string, expected: Expected | undefined): void {
    if (expected) this.#expected.set(instance, expected);
    else this.#expected.delete(instance);
  }

  /** `priority` is that of the task at hand, which need not be the one that the instance waits with. */
  mayTake(instance: string, resource: string, priority = this.#waiters.get(instance)?.priority): boolean {
    const queue = this.#queues.get(resource);
    if (!queue) return true;
    const rank = this.#rankOf(instance, priority);
    if (this.#isKept(resource, queue, instance, rank)) return false;
    const rival = this.#inTurn(resource, queue).find((each) => each !== instance);
    const lead = rival === undefined ? 0 : this.#rankOf(rival) - rank;
    if (lead !== 0) return lead > 0;
    return queue.late.has(instance) || (this.#next(resource, queue) ?? instance) === instance;
  }

  waitingFor(resource: string): string[] {
    const waiting = [...this.#waiters]
      .filter(([, { wants }]) => wants.includes(resource))
      .map(([instance]) => instance);
    return waiting.sort((a, b) => this.#rankOf(a) - this.#rankOf(b));
  }

  /** Something may have come free. */
  look(): void {
    for (const resource of this.#queues.keys()) void this.#look(resource);
  }

  close(): void {
    for (const queue of this.#queues.values()) clearTimeout(queue.offer?.deadline);
    this.#waiters.clear();
    this.#queues.clear();
    clearTimeout(this.#poll);
  }

  #next(resource: string, queue: Queue): string | undefined {
    return queue.offer?.instance ?? this.#inTurn(resource, queue)[0];
  }

  #inTurn(resource: string, { passed, late }: Queue): string[] {
    return this.waitingFor(resource).filter((each) => !passed.has(each) && !late.has(each));
  }

  #rankOf(instance: string, priority = this.#waiters.get(instance)?.priority): number {
    const now = Date.now();
    return rankOf(priority, now - (this.#waiters.get(instance)?.since ?? now));
  }

  /** Whether it is kept from this instance, for an expected one that outranks it. */
  #isKept(resource: string, { freeSince = Date.now() }: Queue, instance: string, rank: number): boolean {
    if (Date.now() - freeSince > this.pace.longestTurnMs) return false;
    return [...this.#expected].some(
      ([other, { willWant, priority }]) => other !== instance && rankOf(priority, 0) < rank && willWant(resource),
    );
  }

  async #look(resource: string): Promise<void> {
    const queue = this.#queues.get(resource);
    if (!queue) return;
    if (queue.looking) {
      queue.looking = 'again';
      return;
    }
    let free: boolean;
    do {
      queue.looking = 'now';
      free = await this.resources.isFree(resource);
    } while (queue.looking !== 'now');
    queue.looking = undefined;

    if (this.waitingFor(resource).length === 0) {
      this.#withdraw(queue);
      this.#queues.delete(resource);
      return;
    }
    this.#lookLater();
    queue.freeSince = free ? (queue.freeSince ?? Date.now()) : undefined;
    if (!free) {
      this.#withdraw(queue);
      queue.passed.clear();
    } else if (!queue.offer) {
      this.#offer(resource, queue);
    }
  }

  #offer(resource: string, queue: Queue): void {
    const instance = this.#next(resource, queue);
    if (!instance || this.#isKept(resource, queue, instance, this.#rankOf(instance))) return;
    const endAs = (mark: Set<string>) => {
      if (queue.offer !== offer) return;
      this.#withdraw(queue);
      if (this.#waiters.get(instance)?.wants.includes(resource)) mark.add(instance);
      void this.#look(resource);
    };
    const offer = { instance, deadline: setTimeout(() => endAs(queue.late), this.#turnOf(instance)) };
    queue.offer = offer;
    const offeredAt = performance.now();
    void this.resources.wake(instance).then(() => {
      if (this.#waiters.has(instance)) this.#needs.set(instance, performance.now() - offeredAt);
      endAs(queue.passed);
    });
  }

  #turnOf(instance: string): number {
    const { turnMs, longestTurnMs } = this.pace;
    const need = this.#needs.get(instance) ?? 0;
    return need > longestTurnMs ? turnMs : Math.min(Math.max(turnMs, 2 * need), longestTurnMs);
  }

  #withdraw(queue: Queue): void {
    clearTimeout(queue.offer?.deadline);
    queue.offer = undefined;
  }

  #lookLater(): void {
    this.#poll ??= setTimeout(() => {
      this.#poll = undefined;
      this.look();
    }, this.pace.lookMs);
  }
}
