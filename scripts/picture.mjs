// Makes docs/console.svg from the demo, running in tmux.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'esbuild';
import { screenPicture } from './screen-picture.mjs';

const root = join(import.meta.dirname, '..');
const home = mkdtempSync(join(tmpdir(), 'ccloop-picture-'));
const bundled = join(home, 'tmux.mjs');
await build({
  entryPoints: [join(root, 'test/support/tmux.ts')],
  outfile: bundled,
  bundle: true,
  format: 'esm',
  platform: 'node',
});
const { openTerminal } = await import(bundled);

const env = { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8' };
const demo = [process.execPath, join(root, 'dist/ccloop.js'), 'demo'];
const terminal = await openTerminal(demo, { env, columns: 124, rows: 27 });
try {
  // One wait for each step, as a busy machine takes longer over all of them than one wait allows.
  await terminal.sees(/paused +api +A1|stuck +api/);
  await terminal.sees(/stuck +api +A2/);
  await terminal.sees(/ready +api +A3/);
  await terminal.sees(/ready +api +A4/);
  await terminal.sees(/running +api +A5/);
  await terminal.press('7', 'g');
  await terminal.sees('conflicts with D2', /Under way\s[\s\S]*A5/, /Last 12h +~?\$/);
  writeFileSync(join(root, 'docs/console.svg'), screenPicture(await terminal.styledScreen()));
  await terminal.press('q');
  await terminal.ended();
} finally {
  await terminal.close();
  rmSync(home, { recursive: true });
}
