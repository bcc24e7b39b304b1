import { plainText } from '../../text/terminal-text.ts';
import { clamp, type Scroll } from './scroll.ts';

/** A question for y or N. `yes` holds what was named, so nothing that moves meanwhile can change its aim. */
export interface Confirmation {
  kind: 'confirm';
  title: string;
  subject: string;
  consequence: string;
  yes(): void;
}

/** A text that may be longer than the screen. It is a question once it has a `yes`. */
export interface Listing {
  kind: 'listing';
  title: string;
  lines: string[];
  scroll: Scroll;
  yes?(): void;
}

export interface Form {
  kind: 'form';
  title: string;
  intro?: string;
  fields: Field[];
  focus: number;
  /** What Enter does, for the footer. */
  verb: string;
  /** While its action is under way. It closes on success only, so that a failure loses no typing. */
  busy?: boolean;
  submit(): void;
  edited?(): void;
  cancelled?(): void;
}

export type Dialog = Confirmation | Listing | Form;

export type Field = TextField | ChoiceField;

/** GitHub takes no longer body or comment. */
export const LONGEST_ENTRY = 65_536;

export class TextField {
  readonly label: string;
  readonly placeholder: string;
  readonly multiline: boolean;
  /** The text on either side of the caret. */
  before: string;
  after = '';

  constructor(label: string, { value = '', placeholder = '', multiline = false } = {}) {
    this.label = label;
    this.placeholder = placeholder;
    this.multiline = multiline;
    this.before = value;
  }

  get value(): string {
    return this.before + this.after;
  }

  /** False if the text would get too long. */
  insert(raw: string): boolean {
    if (this.value.length + raw.length > LONGEST_ENTRY) return false;
    const text = plainText(raw);
    this.before += this.multiline ? text : text.replace(/\n+$/, '').replace(/[\n\t]+/g, ' ');
    return true;
  }

  /** By one character, or with an infinite step to an end. */
  move(step: number): void {
    const { value } = this;
    const size = Number.isFinite(step) ? this.#beside(step).length : value.length;
    const caret = clamp(this.before.length + Math.sign(step) * size, 0, value.length);
    this.before = value.slice(0, caret);
    this.after = value.slice(caret);
  }

  erase(what: 'previous' | 'next' | 'word' | 'all'): void {
    if (what === 'all') this.before = this.after = '';
    else if (what === 'next') this.after = this.after.slice(this.#beside(1).length);
    else if (what === 'previous') this.before = this.before.slice(0, this.before.length - this.#beside(-1).length);
    else {
      const text = this.before.trimEnd();
      this.before = text.slice(0, Math.max(...[' ', '\n', '/'].map((mark) => text.slice(0, -1).lastIndexOf(mark))) + 1);
    }
  }

  #beside(side: number): string {
    const graphemes = new Intl.Segmenter().segment(side < 0 ? this.before : this.after);
    return graphemes.containing(side < 0 ? this.before.length - 1 : 0)?.segment ?? '';
  }
}

export class ChoiceField<T extends string = string> {
  readonly label: string;
  readonly choices: readonly T[];
  value: T;

  constructor(label: string, choices: readonly T[], value: T) {
    this.label = label;
    this.choices = choices;
    this.value = value;
  }

  move(step: number): void {
    this.value = beside(this.choices, this.value, Math.sign(step)) ?? this.value;
  }
}

/** The neighbour of `current` in a ring. */
export function beside<T>(ring: readonly T[], current: T, step: number): T | undefined {
  return ring.at((ring.indexOf(current) + step) % ring.length);
}
