import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Has the instance's notifications written to a file, and gives a function that reads them. */
export function noticesOf(app) {
  const file = join(app.stateDir, 'notices');
  app.set({ NOTIFY_COMMAND: 'cat >> notices' });
  return () =>
    (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []).map((line) => JSON.parse(line));
}
