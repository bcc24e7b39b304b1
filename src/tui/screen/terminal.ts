// The one module that writes to the terminal or changes its modes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Frame } from './frame.ts';
import { type Input, readKeyboard } from './keyboard.ts';
import type { Size } from './layout.tsx';
import type { Line, Style } from './text.ts';

export type Environment = Readonly<NodeJS.ProcessEnv>;

export interface TerminalEvents {
  input(input: Input): void;
  /** The screen must be drawn afresh. */
  invalidated(): void;
  ended(): void;
}

const CSI = '\x1b[';
/** The alternate screen, no cursor, no wrapping at the edge, and pastes marked as pastes. */
const ENTER = `${CSI}?1049h${CSI}?25l${CSI}?7l${CSI}?2004h`;
const LEAVE = `${CSI}0m${CSI}?2004l${CSI}?7h${CSI}?25h${CSI}?1049l`;
const COLOURS = { red: 31, green: 32, yellow: 33, blue: 34, magenta: 35, cyan: 36 };
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export class Terminal {
  readonly #env: Environment;
  readonly #events: TerminalEvents;
  readonly #closing = new AbortController();
  #held = false;
  #shown: string[] = [];
  #caret = '';

  constructor(env: Environment, events: TerminalEvents) {
    this.#env = env;
    this.#events = events;
  }

  get size(): Size {
    return { width: process.stdout.columns || 80, height: process.stdout.rows || 24 };
  }

  open(): void {
    // Node runs `exit` listeners before it prints a crash, so the stack lands on the ordinary screen.
    process.on('exit', this.#release);
    for (const signal of SIGNALS) process.on(signal, this.#signalled);
    process.stdout.on('resize', this.redraw);
    process.stdin.on('end', this.#events.ended).on('error', this.#events.ended);
    readKeyboard(process.stdin, this.#events.input);
    this.#takeOver();
  }

  close(): void {
    this.#closing.abort();
    this.#release();
    process.off('exit', this.#release);
    for (const signal of SIGNALS) process.off(signal, this.#signalled);
    process.stdout.off('resize', this.redraw);
    process.stdin.removeAllListeners('keypress');
  }

  /** Writes only the rows that changed, each at its own position, as one synchronised update. */
  draw({ rows, caret }: Frame): void {
    if (!this.#held) return;
    const painted = rows.map((row) => this.#paint(row));
    const changes = painted.map((row, y) => (row === this.#shown[y] ? '' : `${CSI}${y + 1}H${CSI}2K${row}`)).join('');
    const cursor = caret ? `${CSI}${caret.y + 1};${caret.x + 1}H${CSI}?25h` : `${CSI}?25l`;
    if (changes || cursor !== this.#caret) process.stdout.write(`${CSI}?2026h${changes}${cursor}${CSI}?2026l`);
    this.#shown = painted;
    this.#caret = cursor;
  }

  readonly redraw = (): void => {
    this.#shown = [];
    this.#events.invalidated();
  };

  /** OSC 52, which reaches the clipboard of the machine that the person sits at. */
  copy(text: string): void {
    process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  }

  async page(text: string): Promise<void> {
    const command = this.#env.PAGER || 'less';
    const code = await this.#lend(['-c', command], text);
    if (code === 127) throw new Error(`Could not run the pager, ${command}. Set PAGER to one that is installed.`);
  }

  /** Runs a program on the ordinary screen. If it fails, what it said stays until Enter is pressed. */
  async run(argv: string[]): Promise<boolean> {
    const script = '"$@" || { printf "Press Enter to go back. "; read -r _; exit 1; }';
    return (await this.#lend(['-c', script, 'sh', ...argv])) === 0;
  }

  /** Lends the terminal to a shell until that ends. */
  async #lend(args: string[], input?: string): Promise<unknown> {
    this.#release();
    try {
      const shell = spawn('/bin/sh', args, {
        env: this.#env,
        stdio: [input === undefined ? 'inherit' : 'pipe', 'inherit', 'inherit'],
        signal: this.#closing.signal,
      });
      // A pager that is left early closes its end of the pipe.
      shell.stdin?.on('error', () => {}).end(input);
      return (await once(shell, 'exit'))[0];
    } finally {
      if (!this.#closing.signal.aborted) this.#takeOver();
    }
  }

  #takeOver(): void {
    this.#held = true;
    process.stdin.setRawMode(true).resume();
    process.stdout.write(ENTER);
    this.redraw();
  }

  readonly #release = (): void => {
    if (!this.#held) return;
    this.#held = false;
    process.stdin.setRawMode(false).pause();
    process.stdout.write(LEAVE);
  };

  /** While another program has the terminal, Ctrl-C is meant for it. */
  readonly #signalled = (signal: NodeJS.Signals): void => {
    if (this.#held || signal !== 'SIGINT') this.#events.ended();
  };

  #paint(line: Line): string {
    let painted = '';
    let current = '';
    for (const { text, style } of line) {
      if (!text) continue;
      const codes = this.#codes(style);
      painted += codes === current ? text : `${CSI}0${codes}m${text}`;
      current = codes;
    }
    return `${painted}${CSI}0m`;
  }

  #codes({ bold, dim, underline, inverse, colour }: Style): string {
    const tint = colour && !this.#env.NO_COLOR ? `;${COLOURS[colour]}` : '';
    return `${bold ? ';1' : ''}${dim ? ';2' : ''}${underline ? ';4' : ''}${inverse ? ';7' : ''}${tint}`;
  }
}
