import { SECOND } from '../text/time.ts';
import { dispatch } from './keymap/dispatch.ts';
import type { Painter } from './painter.ts';
import { openInBrowser } from './screen/browser.ts';
import { type Environment, Terminal } from './screen/terminal.ts';
import { Store } from './store/store.ts';

export interface ConsoleOptions {
  env: Environment;
  readOnly: boolean;
  /** How to start ccloop itself. */
  ccloop: string[];
  /** Where it proposes to restore backups. */
  restoreUnder: string;
  /** If given, the console offers it while there is no supervisor. */
  startSupervisor?: () => Promise<void>;
}

/** Runs the console until it is quit, and leaves the terminal as it was. */
export async function runConsole(options: ConsoleOptions): Promise<void> {
  let quit = (): void => {};
  const quitting = new Promise<void>((resolve) => {
    quit = resolve;
  });
  let painter: Painter | undefined;

  const terminal: Terminal = new Terminal(options.env, {
    input: (input) => {
      dispatch(store, input);
      painter?.now();
    },
    invalidated: () => painter?.now(),
    ended: quit,
  });
  const store: Store = new Store(options, {
    changed: () => painter?.soon('everything'),
    logged: () => painter?.soon('the log'),
    quit,
    redraw: terminal.redraw,
    copy: (text) => terminal.copy(text),
    page: (text) => terminal.page(text),
    ccloop: (args) => terminal.run([...options.ccloop, ...args]),
    browse: (url) => openInBrowser(url, options.env),
  });

  // With nothing on its event loop, Node waits for all background compiling of Ink's WebAssembly to end.
  const awake = setInterval(() => {}, SECOND);
  try {
    // The supervisor makes its snapshot while Ink loads.
    store.link.open();
    const { Painter } = await import('./painter.ts').finally(() => clearInterval(awake));
    painter = new Painter(store, terminal);
    terminal.open();
    await quitting;
  } finally {
    store.link.close();
    terminal.close();
  }
}
