// A real terminal for tests, benchmarks and pictures: one private tmux server with one pane.
//
//   const terminal = await openTerminal([process.execPath, CLI, 'ui'], { env });
//   await terminal.sees('Stuck 2');          // waits; on a time-out the error holds the screen
//   await terminal.press('j', 'r', 'y');     // tmux's key names: Enter, Escape, Tab, Up, C-c, NPage
//   await terminal.select('#212');           // walks the console's list down to the row that has this
//   await terminal.close();
//
// The program runs under a shell that outlives it and prints `exited N`, so that a test can look at what it left.
// In a test, use `terminalFor(context, …)`, which skips without tmux and closes the terminal at the end.
import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { needs, whereIs } from './needs.ts';

const PATIENCE_MS = 45_000;
const SHELL = `dir=$1; shift; stty -g >"$dir/before"; trap : INT
sh -c 'echo $$ >"$0/pid"; exec "$@"' "$dir" "$@"; code=$?
stty -g >"$dir/after"; echo "exited $code"; exec cat`;

export async function terminalFor(context, argv, options) {
  needs(context, 'tmux');
  const terminal = await openTerminal(argv, options);
  context.onTestFinished(terminal.close);
  return terminal;
}

export async function openTerminal(argv, { env, cwd = env.HOME, columns = 80, rows = 24 }) {
  const dir = mkdtempSync(join(tmpdir(), 'ccloop-tmux-'));
  const server = ['-u', '-S', join(dir, 'socket'), '-f', '/dev/null'];
  const tmux = async (...args) => (await promisify(execFile)(whereIs('tmux'), [...server, ...args], { env })).stdout;
  const noted = (name) => readFileSync(join(dir, name), 'utf8').trim();
  const screen = () => tmux('capture-pane', '-p');
  const matches = (text, wanted) => (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text));
  const selectedRow = (text) =>
    text
      .split('\n')
      .find((row) => row.includes('▸'))
      ?.split('│')[1] ?? '';

  async function until(holds, what) {
    for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(25)) {
      const text = await screen();
      // A frame reaches tmux in pieces, so one look may catch half of it.
      if (holds(text) && text === (await screen())) return text;
      if (Date.now() > deadline) throw new Error(`The screen never ${what}:\n${text}`);
    }
  }

  const size = ['-x', `${columns}`, '-y', `${rows}`];
  await tmux('new-session', '-d', ...size, '-c', cwd, 'sh', '-c', SHELL, 'sh', dir, ...argv);

  const terminal = {
    tmux,
    screen,
    /** The screen with its colours, as scripts/screen-picture.mjs takes it. */
    styledScreen: () => tmux('capture-pane', '-p', '-e', '-N'),
    /** Waits until one screen holds all of these texts or patterns, and returns that screen. */
    sees: (...wanted) => until((text) => wanted.every((each) => matches(text, each)), `showed ${wanted.join(' and ')}`),
    seesNo: (unwanted) => until((text) => !matches(text, unwanted), `lost ${unwanted}`),
    seesSelected: (wanted) => until((text) => matches(selectedRow(text), wanted), `had ${wanted} selected`),
    until: (holds) => until(holds, `satisfied ${holds}`),
    /** All in one chunk, as over a slow link. */
    press: (...keys) => tmux('send-keys', ...keys),
    type: (text) => tmux('send-keys', '-l', '--', text),
    async paste(text) {
      writeFileSync(join(dir, 'paste'), text);
      await tmux('load-buffer', join(dir, 'paste'), ';', 'paste-buffer', '-d', '-p');
    },
    async select(wanted) {
      await terminal.sees(wanted);
      await terminal.press('g');
      let text = await terminal.sees(/ 1 of \d+ /);
      for (let place = 2; !matches(selectedRow(text), wanted); place += 1) {
        await terminal.press('j');
        text = await terminal.sees(new RegExp(` ${place} of \\d+ `));
      }
    },
    resize: (width, height) => tmux('resize-window', '-x', `${width}`, '-y', `${height}`),
    pid: () => Number(noted('pid')),
    /** Waits for the program to end, and says how it left the terminal. */
    async ended() {
      const code = Number(/exited (\d+)/.exec(await terminal.sees(/exited \d+/))[1]);
      const modes = await tmux('display', '-p', '#{alternate_on} #{cursor_flag} #{wrap_flag}');
      return { code, restored: modes.trim() === '0 1 1' && noted('before') === noted('after') };
    },
    async close() {
      await tmux('kill-server').catch(() => {});
      rmSync(dir, { recursive: true, force: true });
    },
  };
  return terminal;
}
