import type { Store, View } from '../store/store.ts';

/** Where a binding applies. Several apply at once, such as `Issues`, `Lists` and `Everywhere`. */
export type KeyScope = Exclude<View, 'Digest'> | 'Lists' | 'Everywhere' | 'Questions' | 'Text entry';

export interface Binding {
  keys: readonly string[];
  scopes: readonly KeyScope[];
  /** For the help and the manual. */
  help: string;
  /** How the help writes the keys, if not one by one. */
  shown?: string;
  /** Its word in the footer, which lists it while it applies. */
  hint?: string | ((store: Store) => string | undefined);
  /** It changes something, so it needs a supervisor, and `--read-only` removes it. */
  acts?: true;
  /** Why it does not apply just now. */
  disabled?(store: Store): string | undefined;
  run(store: Store, key: string): void;
}

export const YES_OR_NO = 'Press y to go ahead, or n to leave it.';
export const ONE_AT_A_TIME = 'This works on one row at a time. Esc drops the marks.';
