// What a forecast hands out to the tasks that it starts. Each says from when it can be had.

import {
  type Allowance,
  leftOfWeek,
  openWindow,
  reservedUntil,
  restOfModel,
  WINDOW_NAMES,
  WINDOWS,
} from '../accounts/allowance.ts';
import type { AccountRow } from '../overview/rows.ts';
import { isoTime, nextTimeOfDay } from '../text/time.ts';
import type { UsageWindows } from '../workflow/agent-result.ts';

/** Places for a number of runs at a time. */
export class Slots {
  readonly #count: number;
  /** The latest first. */
  #ends: number[] = [];

  constructor(count: number) {
    this.#count = count;
  }

  get freeAt(): number {
    return this.#ends[this.#count - 1] ?? 0;
  }

  take(until: number): void {
    this.#ends = [...this.#ends, until].sort((a, b) => b - a).slice(0, this.#count);
  }
}

export class DailyBudget {
  freeAt = 0;
  readonly #limit: number;
  #spent = 0;
  #midnight = 0;

  constructor(limit: number | undefined, spent: number, now: number) {
    this.#limit = limit ?? Number.POSITIVE_INFINITY;
    this.spend(spent, now);
  }

  spend(usd: number, at: number): void {
    if (at >= this.#midnight) [this.#spent, this.#midnight] = [0, nextTimeOfDay('00:00', at)];
    this.#spent += usd;
    if (this.#spent >= this.#limit) this.freeAt = this.#midnight;
  }
}

/** An account, as it will stand once the tasks so far have run on it. */
export class FutureAccount implements Allowance {
  readonly reserve?: number;
  readonly isMetered: boolean;
  windows: UsageWindows;
  readonly #row: AccountRow;
  readonly #budget: DailyBudget;
  #freeAt: number;

  constructor(row: AccountRow, now: number) {
    this.#row = row;
    this.reserve = row.reserve;
    this.isMetered = row.billing === 'api-key';
    this.windows = { ...row.windows };
    this.#budget = new DailyBudget(row.dailyBudgetUsd, row.spentTodayUsd, now);
    const needsPerson = row.state === 'parked' || row.state === 'unreachable';
    this.#freeAt = needsPerson ? Number.POSITIVE_INFINITY : row.restUntil ? Date.parse(row.restUntil) : now;
  }

  freeAt(model: string | undefined): number {
    const rest = restOfModel(this.#row.modelRests, this.#freeAt, model);
    return Math.max(this.#freeAt, this.#budget.freeAt, rest ? Date.parse(rest.until) : 0);
  }

  /** Books a run. If a window will not last, the run is cut short, and this gives the time at which it can go on. */
  run(at: number, heldUntil: number, usd: number): number {
    let resumesAt = 0;
    for (const name of WINDOW_NAMES) {
      const share = this.#row.perRun?.[name];
      if (!share) continue;
      const length = name === 'weekly' ? leftOfWeek(this, at) : WINDOWS[name];
      const { used, endsAt } = openWindow(this.windows, name, at) ?? { used: 0, endsAt: at + length };
      this.windows[name] = { used: used + share, resetsAt: isoTime(endsAt) };
      if (used + share > 1) resumesAt = Math.max(resumesAt, endsAt);
    }
    this.#budget.spend(usd, at);
    this.#freeAt = Math.max(this.#freeAt, heldUntil, resumesAt, reservedUntil(this, at) ?? 0);
    return resumesAt;
  }
}
