import { SECOND } from '../text/time.ts';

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

interface Queue {
  /** The instance that was woken for the free resource. */
  offer?: { instance: string; deadline: NodeJS.Timeout };
  /** Those that had their turn since it came free and left it there. Waking them again would be a hot loop. */
  passed: Set<string>;
  /** Those that overran their turn. They hold up nobody, but may still take it, or slow ticks would all starve. */
  late: Set<string>;
  looking?: 'now' | 'again';
}

/** Instances that wait for the same thing get it in the order in which they began to wait. */
export class FairQueue {
  /** What each instance wants, the longest-waiting first. */
  readonly #waiters = new Map<string, string[]>();
  readonly #queues = new Map<string, Queue>();
  /** How long each waiter's last turn took it. Without this, one with a slow remote would lose every turn. */
  readonly #needs = new Map<string, number>();
  #poll?: NodeJS.Timeout;

  constructor(
    readonly resources: Resources,
    readonly pace: Pace = { turnMs: 2 * SECOND, longestTurnMs: 20 * SECOND, lookMs: SECOND / 4 },
  ) {}

  /** After each tick. An instance that has just started a run goes to the back. */
  report(instance: string, wants: string[], started: boolean): void {
    const before = this.#waiters.get(instance) ?? [];
    let late = false;
    for (const resource of before) late = this.#queues.get(resource)?.late.delete(instance) || late;
    if (started || late || wants.length === 0) this.#waiters.delete(instance);
    if (wants.length > 0) this.#waiters.set(instance, wants);
    else this.#needs.delete(instance);
    for (const resource of wants) {
      if (!this.#queues.has(resource)) this.#queues.set(resource, { passed: new Set(), late: new Set() });
    }
    for (const resource of new Set([...before, ...wants])) {
      if (started || !wants.includes(resource)) this.#queues.get(resource)?.passed.delete(instance);
      void this.#look(resource);
    }
  }

  mayTake(instance: string, resource: string): boolean {
    const queue = this.#queues.get(resource);
    if (!queue || queue.late.has(instance)) return true;
    return (this.#next(resource, queue) ?? instance) === instance;
  }

  waitingFor(resource: string): string[] {
    return [...this.#waiters].filter(([, wants]) => wants.includes(resource)).map(([instance]) => instance);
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

  #next(resource: string, { offer, passed, late }: Queue): string | undefined {
    return offer?.instance ?? this.waitingFor(resource).find((each) => !passed.has(each) && !late.has(each));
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
    if (!free) {
      this.#withdraw(queue);
      queue.passed.clear();
    } else if (!queue.offer) {
      this.#offer(resource, queue);
    }
  }

  #offer(resource: string, queue: Queue): void {
    const instance = this.#next(resource, queue);
    if (!instance) return;
    const endAs = (mark: Set<string>) => {
      if (queue.offer !== offer) return;
      this.#withdraw(queue);
      if (this.#waiters.get(instance)?.includes(resource)) mark.add(instance);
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
