import { type ChildProcess, spawn } from 'node:child_process';
import type { Environment } from './spawn.ts';

/** Keeps a Mac from sleeping for want of input, at most while this process lives. Elsewhere it does nothing. */
export class KeepAwake {
  readonly #env: Environment;
  readonly #onFailure: (error: Error) => void;
  #caffeinate?: ChildProcess;

  constructor({ PATH }: Environment, onFailure: (error: Error) => void) {
    this.#env = { PATH };
    this.#onFailure = onFailure;
  }

  set(isWanted: boolean): void {
    if (process.platform !== 'darwin' || isWanted === (this.#caffeinate !== undefined)) return;
    this.#caffeinate?.kill();
    this.#caffeinate = isWanted ? this.#start() : undefined;
  }

  /** `-i` holds off idle sleep, and `-s` all sleep while on mains power. The display may still go dark. */
  #start(): ChildProcess {
    const child = spawn('caffeinate', ['-i', '-s', '-w', String(process.pid)], { env: this.#env, stdio: 'ignore' });
    child.on('error', this.#onFailure).unref();
    return child;
  }
}
