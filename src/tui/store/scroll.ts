/** Whatever the arrow keys move. An infinite step goes to an end. */
export interface Movable {
  /** How many rows it showed last. */
  readonly page: number;
  move(step: number): void;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/** A position in a text that is longer than its pane. */
export class Scroll implements Movable {
  page = 10;
  top = 0;
  #lastTop = Number.MAX_SAFE_INTEGER;

  move(step: number): void {
    this.top = clamp(this.top + step, 0, this.#lastTop);
  }

  visible<T>(lines: readonly T[], height: number): T[] {
    this.page = height;
    this.#lastTop = Math.max(0, lines.length - height);
    this.move(0);
    return lines.slice(this.top, this.top + height);
  }
}
