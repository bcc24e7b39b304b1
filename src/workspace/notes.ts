import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readStored, writeStored } from '../storage/stored.ts';

const Opened = z.object({
  /** The local branch that takes the commits. A report or a sync has none. */
  branch: z.string().optional(),
  /** Commits that were there already, so are not the agent's. */
  known: z.array(z.string()),
});
export type Opened = z.infer<typeof Opened>;

const Note = z.object({
  /** Set until a new worktree has all its files. */
  unfinished: z.boolean().optional(),
  setUp: z.boolean().optional(),
  opened: Opened.optional(),
  /** HEAD when the task was last closed. */
  left: z.string().optional(),
});
type Note = z.infer<typeof Note>;

/** What must be known of each task's workspace after a restart, and that git does not record. */
export class Notes {
  readonly #dir: string;

  constructor(stateDir: string) {
    this.#dir = join(stateDir, 'workspaces', '.notes');
  }

  read(task: string): Note {
    return readStored(join(this.#dir, `${task}.json`), Note) ?? {};
  }

  amend(task: string, change: Note): void {
    writeStored(join(this.#dir, `${task}.json`), { ...this.read(task), ...change });
  }

  forget(task: string): void {
    rmSync(join(this.#dir, `${task}.json`), { force: true });
  }
}
