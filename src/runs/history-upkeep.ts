// Keeps a long history quick to read, and its files few. All of it is for the process that drives the instance.
import type { InstanceCore } from '../instances/context.ts';
import type { RunRow } from '../overview/rows.ts';
import { countOf, totalsOf } from '../overview/run-totals.ts';
import { unhurried } from '../processes/unhurried.ts';
import { DAY } from '../text/time.ts';
import { pruneRuns } from './prune.ts';
import type { Summary } from './run-index.ts';
import { rowOf } from './run-rows.ts';
import type { RunStore } from './run-store.ts';

type Core = Pick<InstanceCore, 'name' | 'stateDir' | 'runs'>;

/** Fewer records are read as quickly without an index. */
const FEWEST_INDEXED = 100;
const ROWS_AT_ONCE = 500;

/** Prunes old runs, and builds the index if it is missing or wrong. With an index that is done once a day. */
export async function tidyHistory(core: Core, now: number): Promise<void> {
  const { runs, stateDir } = core;
  const summary = runs.index.summary();
  if (summary && Math.abs(now - summary.checkedAt) < DAY) return;
  const ids = runs.recordedIds();
  if (summary && agrees(runs, summary, ids)) runs.index.saveSummary({ ...summary, checkedAt: now });
  else if (summary || ids.length >= FEWEST_INDEXED) await buildIndex(core, ids, now);
  await pruneRuns(stateDir, now, runs.openIds());
}

/** Adds the runs that have ended to the index's totals. */
export function addUpEndedRuns({ name, runs }: Core): void {
  const summary = runs.index.summary();
  if (!summary) return;
  const [before] = runs.openIds();
  const ids = [...runs.ids({ after: summary.through, before })];
  const rows = ids.flatMap((id) => runs.read(id) ?? []).map((run) => rowOf(name, run));
  if (ids[0]) runs.index.saveSummary({ ...summary, through: ids[0], totals: totalsOf(rows, summary.totals) });
}

/** Records may have been deleted, restored, or written by a version that keeps no index. */
function agrees(runs: RunStore, { through, totals }: Summary, recorded: string[]): boolean {
  const indexed = new Set(runs.ids());
  return recorded.every((id) => indexed.has(id)) && recorded.filter((id) => id <= through).length === countOf(totals);
}

async function buildIndex({ name, runs }: Core, ids: string[], now: number): Promise<void> {
  runs.index.startAfresh();
  const [firstOpen] = runs.openIds();
  let [through, totals] = ['', totalsOf([])];
  const rows: RunRow[] = [];
  for await (const id of unhurried(ids.toReversed())) {
    const run = runs.read(id);
    if (run) runs.index.add(id, run.task.id);
    if (!run || (firstOpen && id >= firstOpen)) continue;
    through = id;
    if (rows.unshift(rowOf(name, run)) >= ROWS_AT_ONCE) totals = totalsOf(rows.splice(0), totals);
  }
  runs.index.saveSummary({ through, totals: totalsOf(rows, totals), checkedAt: now });
}
