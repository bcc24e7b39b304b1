import { isoTime, SECOND } from '../../text/time.ts';

/** The `Date` header has whole seconds, and takes a while to arrive. */
const PRECISION = 5 * SECOND;

/** The forge's clock. Claims are written and judged by it, since workers' own clocks may disagree by hours. */
export class ForgeClock {
  #aheadMs = 0;

  observe(dateHeader = ''): void {
    const aheadMs = Date.parse(dateHeader) - Date.now();
    if (Math.abs(aheadMs - this.#aheadMs) > PRECISION) this.#aheadMs = aheadMs;
  }

  now(): number {
    return Date.now() + this.#aheadMs;
  }

  toForge(localTime: string): string {
    return shifted(localTime, this.#aheadMs);
  }

  toLocal(forgeTime: string): string {
    return shifted(forgeTime, -this.#aheadMs);
  }
}

function shifted(time: string, byMs: number): string {
  return byMs === 0 ? time : isoTime(Date.parse(time) + byMs);
}
