import { isBoard } from '../../board/layout.ts';
import type { TaskCache } from '../../board/task-cache.ts';
import { type BoardTask, readTask } from '../../board/tasks.ts';
import { withTaskLock } from '../../board/transition.ts';
import { type Identities, registerWorker } from './worker.ts';

export interface AccessOptions extends Identities {
  root: string;
  /** For a dry run: reading neither sweeps nor registers, and a write throws. */
  readOnly?: boolean;
  /** Whether the instance has ever run a task, so that its board must exist. */
  hasRun?(): boolean;
}

/** What must be so before an instance reads its board or writes to it. */
export class Access {
  readonly #options: AccessOptions;
  readonly #cache: TaskCache;
  #registered = false;

  constructor(options: AccessOptions, cache: TaskCache) {
    this.#options = options;
    this.#cache = cache;
  }

  /** A folder that is not there, as on a disk that is not mounted, does not mean that every task is closed. */
  requireBoard(): void {
    const { root, hasRun } = this.#options;
    if (isBoard(root) || !(this.#registered || hasRun?.())) return;
    throw new Error(`There is no board at ${root}. Check BOARD_ROOT, or start one with \`ccloop add\`.`);
  }

  async prepareToWrite(): Promise<void> {
    const { root, readOnly, worker, reviewer } = this.#options;
    if (readOnly) throw new Error(`The board at ${root} was opened for a dry run, and cannot be written.`);
    if (this.#registered) return;
    for (const identity of reviewer ? [worker, reviewer] : [worker]) await registerWorker(root, identity);
    this.#registered = true;
  }

  /** Nothing if the task is quarantined or gone. */
  async locked<T>(id: string, work: (task: BoardTask) => T): Promise<T | undefined> {
    const { root } = this.#options;
    await this.prepareToWrite();
    if (!this.#cache.read(id)) return undefined;
    return withTaskLock(root, id, () => {
      const task = readTask(root, id)?.task;
      return task && work(task);
    });
  }
}
