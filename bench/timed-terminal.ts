import { execFileSync, spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { shellWord } from '../src/text/shell-word.ts';
import { whereIs } from '../test/support/needs.ts';

const TIMEOUT_MS = 30_000;

/**
 * A private tmux of 160 × 48 in control mode, which reports a pane's bytes as they arrive. A time ends there, so it
 * leaves out a terminal emulator's own drawing. The server belongs to the world, and ends with it.
 */
export class TimedTerminal {
  /** All that programs have written so far. */
  bytes = 0;
  #tmux;
  #control;
  #onOutput;

  constructor({ root, env }) {
    const program = whereIs('tmux');
    if (!program) throw new Error('This benchmark needs tmux on the PATH.');
    const server = ['-u', '-S', join(root, 'tmux'), '-f', '/dev/null'];
    this.#tmux = (...args) => execFileSync(program, [...server, ...args], { env, encoding: 'utf8' });
    this.#tmux('new-session', '-d', '-x', '160', '-y', '48', 'cat', ';', 'set', '-g', 'default-shell', '/bin/sh');
    this.#control = spawn(program, [...server, '-C', 'attach'], { env, stdio: ['pipe', 'pipe', 'inherit'] });
    this.#control.stdin.write('refresh-client -C 160x48\n');
    createInterface(this.#control.stdout.setEncoding('latin1')).on('line', (line) => {
      const output = /^%output \S+ (.*)/s.exec(line)?.[1].replace(/\\[0-7]{3}/g, '?') ?? '';
      this.bytes += output.length;
      this.#onOutput?.(output);
    });
  }

  /** Runs Node in a new window, and gives the ms until it writes `marker`, which is ASCII in one style. */
  open(args, marker) {
    this.#tmux('set-environment', '-g', 'TIMED', `exec ${[process.execPath, ...args].map(shellWord).join(' ')}`);
    return this.#time(`new-window 'eval "$TIMED"'`, marker);
  }

  press(key, marker) {
    return this.#time(`send-keys ${key}`, marker);
  }

  get pid() {
    return Number(this.#tmux('display', '-p', '#{pane_pid}'));
  }

  get screen() {
    return this.#tmux('capture-pane', '-p');
  }

  closeWindow() {
    this.#tmux('kill-window');
  }

  #time(command, marker) {
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(new Error(`The screen never showed ${marker}:\n${this.screen}`));
      const deadline = setTimeout(giveUp, TIMEOUT_MS);
      const start = performance.now();
      let recent = '';
      this.#onOutput = (output) => {
        recent = recent.slice(-marker.length) + output;
        if (!recent.includes(marker)) return;
        this.#onOutput = undefined;
        clearTimeout(deadline);
        resolve(performance.now() - start);
      };
      this.#control.stdin.write(`${command}\n`);
    });
  }
}
