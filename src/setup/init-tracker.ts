// Which tracker a call of init means.
import type { Settings } from '../config/settings.ts';
import { Refusal } from '../text/errors.ts';
import { FALLBACK, isSameTracker, TRACKERS, trackerOf } from '../trackers/registry.ts';
import type { TrackerFlags, TrackerRow } from '../trackers/row.ts';

/** With no source, the tracker's default will do. */
export interface WantedTracker {
  row: TrackerRow;
  source?: string;
}

export function trackerOfFlags(flags: TrackerFlags): WantedTracker | undefined {
  const row = TRACKERS.find(({ selectedBy }) => flags[selectedBy]);
  const value = row && flags[row.selectedBy];
  return row && { row, source: typeof value === 'string' ? value : undefined };
}

/** The one that a flag chooses, else the one that knows `origin`, else the fallback. */
export function trackerForClone(workdir: string, origin: string | undefined, flags: TrackerFlags): WantedTracker {
  const ofOrigin = (row: TrackerRow) => ({ row, source: origin && row.sourceOfOrigin(origin, flags) });
  const chosen = trackerOfFlags(flags);
  if (!chosen) return TRACKERS.map(ofOrigin).find(({ source }) => source) ?? { row: FALLBACK.row };

  const { row, source } = chosen;
  if (row.hasRemote && !origin) {
    throw new Refusal(`${workdir} has no origin to push to. Add one with: git remote add origin URL`);
  }
  const cloned = ofOrigin(row).source;
  if (source && cloned && !isSameTracker({ row, source }, { row, source: cloned })) {
    throw new Refusal(`${workdir} is a clone of ${cloned}, not of ${source}. Pass the right --workdir.`);
  }
  return { row, source: source ?? cloned };
}

/** Whether these settings keep tasks where the flags say. Flags that choose no tracker fit any. */
export function fitsFlags(settings: Settings, flags: TrackerFlags): boolean {
  const kept = trackerOf(settings);
  const { row, source = kept.source } = trackerOfFlags(flags) ?? kept;
  return isSameTracker(kept, { row, source });
}

/** The trackers' lines of a new `.env`. */
export function newTrackerSettings({ row, source }: WantedTracker, flags: TrackerFlags, stateDir: string) {
  const values = Object.entries(flags).flatMap(([name, value]) =>
    typeof value === 'string' ? [[name, value] as const] : [],
  );
  return Object.fromEntries(new Map([[row.selectedBy, source ?? row.defaultSource(stateDir)], ...values]));
}
