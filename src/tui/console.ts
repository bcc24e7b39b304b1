import { SECOND } from '../workflow/time.ts';
import { dispatch } from './keymap/dispatch.ts';
import { openInBrowser } from './screen/browser.ts';
import { compose } from './screen/frame.ts';
import { layOut } from './screen/layout.tsx';
import { type Environment, Terminal } from './screen/terminal.ts';
import { lastResult } from './store/last-result.ts';
import { Store } from './store/store.ts';
import { app } from './views/app.tsx';
import { shapeOf } from './views/shape.ts';

export interface ConsoleOptions {
  env: Environment;
  readOnly: boolean;
  /** If given, the console offers it while there is no supervisor. */
  startSupervisor?: () => Promise<void>;
}

/** News from the supervisor is painted at most this often. Keys are painted at once. */
const BATCH_MS = 100;

/** Runs the console until it is quit, and leaves the terminal as it was. */
export async function runConsole(options: ConsoleOptions): Promise<void> {
  let quit = (): void => {};
  const quitting = new Promise<void>((resolve) => {
    quit = resolve;
  });

  const terminal: Terminal = new Terminal(options.env, {
    input: (input) => {
      dispatch(store, input);
      paintNow();
    },
    invalidated: () => paintNow(),
    ended: quit,
  });
  const store: Store = new Store(options, {
    changed: () => paintSoon(),
    quit,
    redraw: terminal.redraw,
    copy: (text) => terminal.copy(text),
    page: (text) => terminal.page(text),
    browse: (url) => openInBrowser(url, options.env),
  });

  const layout = lastResult((_: string) => layOut(app(store, shapeOf(store)), store.size.width));
  let paintedAt = 0;
  let immediate: NodeJS.Immediate | undefined;
  let batch: NodeJS.Timeout | undefined;

  function paint(): void {
    clearImmediate(immediate);
    clearTimeout(batch);
    immediate = batch = undefined;
    paintedAt = performance.now();
    store.beginFrame(terminal.size);
    terminal.draw(compose(layout(JSON.stringify(shapeOf(store))), store.size.height));
  }
  function paintNow(): void {
    immediate ??= setImmediate(paint);
  }
  function paintSoon(): void {
    batch ??= setTimeout(paint, Math.max(0, paintedAt + BATCH_MS - performance.now()));
  }

  const clock = setInterval(paintSoon, SECOND);
  try {
    terminal.open();
    store.link.open();
    await quitting;
  } finally {
    clearInterval(clock);
    store.link.close();
    terminal.close();
  }
}
