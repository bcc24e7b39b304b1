import { DAY, HOUR, MINUTE, SECOND, shortDuration } from '../../text/time.ts';

const UNITS: Record<string, number> = { s: SECOND, m: MINUTE, h: HOUR, d: DAY };

/** The time of one frame. It notes what is read from it, so that the console sleeps until some of that is out of date. */
export class Clock {
  readonly now: number;
  /** Dates and `today` turn over at midnight. */
  staleAt: number;

  constructor(now: number) {
    this.now = now;
    this.staleAt = new Date(now).setHours(24, 0, 0, 0);
  }

  since(time: number): string {
    const text = shortDuration(this.now - time);
    const unit = unitOf(text);
    this.reached(time + (Number.parseInt(text, 10) + 1) * unit);
    return text;
  }

  until(time: number): string {
    const text = shortDuration(time - this.now);
    const count = Number.parseInt(text, 10);
    if (count > 0) this.reached(time - count * unitOf(text) + 1);
    return text;
  }

  reached(time: number): boolean {
    if (time > this.now) this.staleAt = Math.min(this.staleAt, time);
    return time <= this.now;
  }
}

function unitOf(duration: string): number {
  return UNITS[duration.slice(-1)] ?? SECOND;
}
