import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readStoredOr, writeStored } from '../storage/stored.ts';

const Position = z.object({
  /** The branch that takes the commits. A report or a sync has none. */
  branch: z.string().optional(),
  /** The commit that the run began at. */
  start: z.string(),
  /** The base branch's commit at that time. */
  base: z.string(),
});
export type Position = z.infer<typeof Position>;

const Note = z.object({
  /** Set until a new folder has all its files. */
  unfinished: z.boolean().optional(),
  /** A merge or clean-up of ccloop's own has begun and not ended, so the files may be half changed. */
  isChanging: z.boolean().optional(),
  setUp: z.boolean().optional(),
  /** The `setupKey` of the last setup. */
  setUpFor: z.string().optional(),
  /** What was untracked when the setup command began. Set only while it runs. */
  beforeSetUp: z.array(z.string()).optional(),
  /** The files and folders that the setup command made. */
  made: z.array(z.string()).optional(),
  /** The part of that which the project's own rules do not ignore. */
  unignored: z.array(z.string()).optional(),
  /** The files that were ever copied from the user's checkout. */
  copied: z.array(z.string()).optional(),
  /** The project's folder of hooks, once an agent has turned it on. */
  hooksPath: z.string().optional(),
  /** Files that have not changed since then are the setup command's. */
  setUpAt: z.number().optional(),
  position: Position.optional(),
  /** What was wrong with the repository, if it had to be made again since the run began. */
  damage: z.string().optional(),
});
type Note = z.infer<typeof Note>;

/** What git does not record of a task's folder. It lies outside that folder, and no work is lost with it. */
export class Notes {
  /** The config and hooks that the setup command left. */
  readonly hooksDir: string;
  readonly #path: string;

  constructor(root: string, task: string) {
    this.hooksDir = join(root, '.notes', `${task}.setup`);
    this.#path = join(root, '.notes', `${task}.json`);
  }

  read(): Note {
    return readStoredOr(this.#path, Note, () => {}) ?? {};
  }

  amend(change: Note): void {
    writeStored(this.#path, { ...this.read(), ...change });
  }

  forget(): void {
    for (const path of [this.hooksDir, this.#path]) rmSync(path, { recursive: true, force: true });
  }
}
