import { statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import type { InstanceEntry } from '../../config/registry.ts';
import { InstanceRow, TaskRow } from '../../overview/rows.ts';
import { readStoredOr, writeStored } from '../../storage/stored.ts';
import { isoTime } from '../../text/time.ts';

const View = z.object({ row: InstanceRow, tasks: z.array(TaskRow) });
type View = z.infer<typeof View>;

/** What the instance last showed, for `status` when no supervisor runs. Its age is the file's. */
export function readLastView({ stateDir }: InstanceEntry): (View & { at: string }) | undefined {
  // The next tick writes it anew, so damage needs no more than to read as missing.
  const view = readStoredOr(pathOf(stateDir), View, () => {});
  if (!view) return undefined;
  const at = isoTime(statSync(pathOf(stateDir)).mtimeMs);
  return { at, tasks: view.tasks, row: { ...view.row, lastTickAt: at } };
}

/** Saves the view, or only its age when it is what `saved` says was saved last. Gives the new `saved`. */
export function saveLastView(stateDir: string, { row, tasks }: View, saved: string | undefined): string {
  const view = { row: { ...row, lastTickAt: undefined, nextTickAt: undefined, quota: undefined }, tasks };
  const text = JSON.stringify(view);
  if (text === saved) utimesSync(pathOf(stateDir), new Date(), new Date());
  else writeStored(pathOf(stateDir), view);
  return text;
}

function pathOf(stateDir: string): string {
  return join(stateDir, 'cache/view.json');
}
