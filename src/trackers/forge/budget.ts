import { setTimeout as sleep } from 'node:timers/promises';
import type { InstanceRow } from '../../overview/rows.ts';
import { clockTime, doubling, HOUR, isoTime, MINUTE, SECOND } from '../../text/time.ts';
import type { Api } from './forge.ts';
import type { ReplyHeaders } from './transport.ts';

/** The share of each limit that only work already begun may use. */
const RESERVE = { requests: 0.02, creations: 0.1 };
const LONGEST_SLEEP = 2 * SECOND;
const AT_ONCE = 16;

/** Nothing was sent, or the forge turned it away: either way it did not land. */
export class RateLimited extends Error {
  readonly until: number;

  constructor(cause: string, until: number) {
    super(`${cause}. ccloop waits until ${clockTime(until, Date.now())}.`);
    this.until = until;
  }
}

/** One budget for each API URL and token, shared by all the instances of a process. */
export class Budgets {
  readonly #budgets = new Map<string, Budget>();

  of(api: Api, apiUrl: string, token: string): Budget {
    const key = `${apiUrl.replace(/\/$/, '')} ${token}`;
    const budget = this.#budgets.get(key) ?? new Budget(api);
    this.#budgets.set(key, budget);
    return budget;
  }
}

export class Budget {
  readonly pollers = new Set<object>();
  #primary?: { remaining: number; limit: number; resetsAt: number };
  #hold = { cause: '', until: 0 };
  #strikes = 0;
  #creations: number[] = [];
  #inFlight = 0;
  readonly #queue: (() => void)[] = [];
  readonly #api: Api;

  constructor(api: Api) {
    this.#api = api;
  }

  /** The wanted interval, stretched when so many trackers share the token that they would exceed its limit. */
  pollInterval(wantedMs: number): number {
    return Math.max(wantedMs, this.pollers.size * this.#api.pollSpacingMs);
  }

  /** Sends one request within the limits. It sleeps for a moment at most, and throws for any longer wait. */
  async spend<T>(creates: boolean, send: () => Promise<T>): Promise<T> {
    if (this.#inFlight < AT_ONCE) this.#inFlight++;
    else await new Promise<void>((turn) => this.#queue.push(turn));
    try {
      for (let wait = this.#wait(creates, false); wait; wait = this.#wait(creates, false)) {
        if (wait.until - Date.now() > LONGEST_SLEEP) throw wait;
        await sleep(wait.until - Date.now());
      }
      if (creates) this.#creations = [...this.#creations.filter((at) => at > Date.now() - HOUR), Date.now()];
      return await send();
    } finally {
      const next = this.#queue.shift();
      if (next) next();
      else this.#inFlight--;
    }
  }

  /** Throws if looking for work, or starting it, would eat what finished runs need to be published. */
  keepReserve(creates: boolean): void {
    const wait = this.#wait(creates, true);
    if (wait && wait.until - Date.now() > LONGEST_SLEEP) throw wait;
  }

  /** Learns from a reply, and returns the limit that turned the request away, if one did. */
  observe(status: number, headers: ReplyHeaders, message: string): RateLimited | undefined {
    const [remaining, limit, reset, retryAfter] = [
      'x-ratelimit-remaining',
      'x-ratelimit-limit',
      'x-ratelimit-reset',
      'retry-after',
    ]
      .map((name) => Number.parseInt(headers[name] ?? '', 10))
      .map((value) => (Number.isNaN(value) ? undefined : value));
    const isCore = (headers['x-ratelimit-resource'] ?? 'core') === 'core';
    if (isCore && remaining !== undefined && limit && reset)
      this.#primary = { remaining, limit, resetsAt: reset * SECOND };

    const soundsLimited = retryAfter !== undefined || remaining === 0 || /rate limit|abuse/i.test(message);
    if (status !== 429 && !(status === 403 && soundsLimited)) {
      this.#strikes = 0;
      return undefined;
    }
    let until = Date.now() + doubling(MINUTE, ++this.#strikes, HOUR);
    if (retryAfter !== undefined) until = Date.now() + retryAfter * SECOND;
    else if (remaining === 0 && reset) until = Math.max(reset * SECOND, Date.now() + SECOND);
    const cause = `${this.#api.name}'s ${remaining === 0 ? '' : 'secondary '}rate limit for this token is reached`;
    this.#hold = { cause, until: Math.max(until, this.#hold.until) };
    return new RateLimited(cause, this.#hold.until);
  }

  quota(): InstanceRow['quota'] {
    return this.#primary && { ...this.#primary, resetsAt: isoTime(this.#primary.resetsAt) };
  }

  #wait(creates: boolean, reserving: boolean): RateLimited | undefined {
    const waits = [this.#hold];
    const primary = this.#primary;
    if (primary && primary.remaining <= (reserving ? primary.limit * RESERVE.requests : 0)) {
      const left =
        primary.remaining > 0
          ? `nearly reached; the last ${primary.remaining} requests are kept for publishing`
          : 'reached';
      waits.push({ cause: `${this.#api.name}'s rate limit for this token is ${left}`, until: primary.resetsAt });
    }
    for (const { count, within, name } of creates ? this.#api.creationLimits : []) {
      const oldest = this.#creations.at(-count * (reserving ? 1 - RESERVE.creations : 1));
      if (oldest)
        waits.push({ cause: `This token is at ${this.#api.name}'s rate limit of ${name}`, until: oldest + within });
    }
    const longest = waits.reduce((a, b) => (b.until > a.until ? b : a));
    return longest.until > Date.now() ? new RateLimited(longest.cause, longest.until) : undefined;
  }
}
