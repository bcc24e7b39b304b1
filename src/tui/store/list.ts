import { SECOND } from '../../text/time.ts';
import { clamp, type Movable } from './scroll.ts';

export interface Scope<Row> {
  label: string;
  includes(row: Row): boolean;
}

interface Source<Row> {
  rows(): readonly Row[];
  /** More rows are on their way. */
  isPartial?(): boolean;
  keyOf(row: Row): string;
  /** What the filter looks in. */
  wordsOf(row: Row): string;
}

/** A key that comes sooner than this after the selection fell to another row was meant for the row before. */
const REACTION_MS = 0.6 * SECOND;

/** Rows with a selection that follows its row, wherever the row moves. */
export class List<Row> implements Movable {
  filter = '';
  scope: Scope<Row> | undefined;
  page = 10;
  /** The key of the row that fills the screen. Nothing else is then selected or marked, even if that row goes. */
  pinned: string | undefined;
  readonly #source: Source<Row>;
  readonly #marks = new Set<string>();
  #basis: unknown[] = [];
  #rows: readonly Row[] = [];
  #index = 0;
  #top = 0;
  #sought: string | undefined;
  #seeksEnd = false;
  #fellAt = -Infinity;

  constructor(source: Source<Row>) {
    this.#source = source;
  }

  get rows(): readonly Row[] {
    const all = this.#source.rows();
    const basis = [all, this.filter, this.scope];
    if (basis.some((part, index) => part !== this.#basis[index])) {
      const narrowed = this.filter !== this.#basis[1] || this.scope !== this.#basis[2];
      const before = this.#keyAtCursor();
      this.#basis = basis;
      this.#adopt(this.#matching(all), narrowed ? 0 : this.#index);
      if (!narrowed && before !== undefined && before !== this.#keyAtCursor()) this.#fellAt = Date.now();
    }
    return this.#rows;
  }

  /** Before any filter. */
  get total(): number {
    return this.#source.rows().length;
  }

  get isPartial(): boolean {
    return this.#source.isPartial?.() ?? false;
  }

  /** Whether the selection has only just gone to another row, with no key pressed. */
  get hasJustFallen(): boolean {
    return this.rows.length > 0 && !this.pinned && Date.now() - this.#fellAt < REACTION_MS;
  }

  get selected(): Row | undefined {
    const { pinned } = this;
    return pinned === undefined
      ? this.rows[this.#index]
      : this.#source.rows().find((row) => this.#source.keyOf(row) === pinned);
  }

  get selectedKey(): string | undefined {
    return this.selected && this.#source.keyOf(this.selected);
  }

  get position(): number {
    return this.selected ? this.#index + 1 : 0;
  }

  /** The marked rows that the filter lets through. */
  get marked(): Row[] {
    return this.#marks.size === 0 || this.pinned ? [] : this.rows.filter((row) => this.isMarked(row));
  }

  /** What an action applies to. */
  get targets(): Row[] {
    const { marked, selected } = this;
    return marked.length > 0 || !selected ? marked : [selected];
  }

  get hasMarks(): boolean {
    return this.#marks.size > 0 && this.#source.rows().some((row) => this.isMarked(row));
  }

  isMarked(row: Row): boolean {
    return this.#marks.has(this.#source.keyOf(row));
  }

  toggleMark(): void {
    const key = this.selectedKey;
    if (key && !this.#marks.delete(key)) this.#marks.add(key);
    this.move(1);
  }

  clearMarks(): void {
    this.#marks.clear();
  }

  move(step: number): void {
    const last = this.rows.length - 1;
    this.#index = clamp(this.#index + step, 0, last);
    this.#seeksEnd = step === Infinity && this.isPartial;
    this.#fellAt = -Infinity;
  }

  /** Selects this row now, or as soon as it appears, unless a key is pressed before that. */
  seek(key: string): void {
    this.#sought = key;
    this.#adopt(this.rows, this.#index);
  }

  /** A supervisor that has just started lists its instances' rows one instance after another. */
  seekSelection(): void {
    this.#sought ??= this.#keyAtCursor();
  }

  stopSeeking(): void {
    this.#sought = undefined;
    this.#seeksEnd = false;
  }

  visible(height: number): readonly Row[] {
    const { rows } = this;
    const margin = height > 6 ? 2 : 0;
    const top = clamp(this.#top, this.#index + margin + 1 - height, this.#index - margin);
    this.#top = clamp(top, 0, rows.length - height);
    this.page = height;
    return rows.slice(this.#top, this.#top + height);
  }

  #matching(all: readonly Row[]): readonly Row[] {
    const words = folded(this.filter).split(/\s+/).filter(Boolean);
    const inScope = this.scope ? all.filter(this.scope.includes) : all;
    if (words.length === 0) return inScope;
    return inScope.filter((row) => {
      const text = folded(this.#source.wordsOf(row));
      return words.every((word) => text.includes(word));
    });
  }

  #adopt(rows: readonly Row[], otherwise: number): void {
    const find = (key?: string) => (key ? rows.findIndex((row) => this.#source.keyOf(row) === key) : -1);
    let index = find(this.#sought);
    if (index >= 0) this.#sought = undefined;
    else index = find(this.#keyAtCursor());
    if (this.#seeksEnd) index = rows.length - 1;
    this.#seeksEnd &&= this.isPartial;
    this.#index = index >= 0 ? index : clamp(otherwise, 0, rows.length - 1);
    this.#rows = rows;
  }

  #keyAtCursor(): string | undefined {
    const row = this.#rows[this.#index];
    return row && this.#source.keyOf(row);
  }
}

/** Letter case and full-width forms make no difference. */
function folded(text: string): string {
  return text.normalize('NFKC').toLowerCase();
}
