import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder } from '../storage/files.ts';
import { readStoredOr, writeStored } from '../storage/stored.ts';
import { blankLocalState, LocalState } from '../workflow/local-state.ts';
import type { Run } from '../workflow/run.ts';

/** `tasks/<id>.json`. Only the process that drives the instance writes here. */
export class LocalStateStore {
  readonly #folder: string;
  readonly #report: (problem: string) => void;

  constructor(stateDir: string, report: (problem: string) => void) {
    this.#folder = join(stateDir, 'tasks');
    this.#report = report;
  }

  read(task: string): LocalState | undefined {
    return existsSync(this.#path(task)) ? readStoredOr(this.#path(task), LocalState, this.#report) : undefined;
  }

  tasks(): string[] {
    return listFolder(this.#folder).flatMap((name) => /^(.+)\.json$/.exec(name)?.[1] ?? []);
  }

  of(run: Run): LocalState {
    return this.read(run.task.id) ?? blankLocalState(run);
  }

  write(task: string, localState: LocalState): void {
    writeStored(this.#path(task), localState);
  }

  forget(task: string): void {
    rmSync(this.#path(task), { force: true });
  }

  #path(task: string): string {
    return join(this.#folder, `${task}.json`);
  }
}
