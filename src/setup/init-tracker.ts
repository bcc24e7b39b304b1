// Which tracker a call of init means.
import type { Settings } from '../config/settings.ts';
import type { Environment } from '../processes/spawn.ts';
import { Refusal } from '../text/errors.ts';
import { FALLBACK, isSameTracker, TRACKERS, trackerOf } from '../trackers/registry.ts';
import type { TrackerFlags, TrackerRow } from '../trackers/row.ts';

/** With no source, the tracker's default will do. */
export interface WantedTracker {
  row: TrackerRow;
  source?: string;
  settings: TrackerFlags;
}

/** The trackers whose flag was given. Several may share one. */
export function chosenBy(flags: TrackerFlags): TrackerRow[] {
  return TRACKERS.filter(({ selectedBy }) => flags[selectedBy]);
}

/** The one that a flag chooses, else the one that knows `origin`, else the fallback. With no `env` it makes no request. */
export async function trackerForClone(
  workdir: string,
  origin: string | undefined,
  flags: TrackerFlags,
  env?: Environment,
): Promise<WantedTracker> {
  const chosen = chosenBy(flags);
  const known = await trackerOfOrigin(chosen.length > 0 ? chosen : TRACKERS, origin ?? '', flags, env);
  const row = known?.row ?? chosen[0] ?? FALLBACK.row;
  if (row.hasRemote && !origin) {
    throw new Refusal(`${workdir} has no origin to push to. Add one with: git remote add origin URL`);
  }
  const [source, cloned] = [sourceIn(flags, row), origin && row.sourceOfOrigin(origin, flags)];
  if (source && cloned && !isSameTracker({ row, source }, { row, source: cloned })) {
    throw new Refusal(`${workdir} is a clone of ${cloned}, not of ${source}. Pass the right --workdir.`);
  }
  if (known && !source && !cloned) throw new Refusal(`origin does not name a repository on ${row.name}. Pass --repo.`);
  return { row, source: source ?? cloned, settings: { ...flags, ...known?.settings } };
}

/** A server is asked what it is only if no tracker knows its address without the flags' help. */
async function trackerOfOrigin(rows: readonly TrackerRow[], origin: string, flags: TrackerFlags, env?: Environment) {
  const named = rows.find((row) => !row.recognise && row.sourceOfOrigin(origin, flags));
  const isKnown = named?.sourceOfOrigin(origin, {});
  for (const row of rows) {
    const settings = await row.recognise?.(origin, flags, isKnown ? undefined : env);
    if (settings) return { row, settings };
  }
  return named && { row: named, settings: {} };
}

/** Whether these settings keep tasks where the flags say. Flags that choose no tracker fit any. */
export function fitsFlags(settings: Settings, flags: TrackerFlags): boolean {
  const kept = trackerOf(settings);
  const chosen = chosenBy(flags);
  const source = sourceIn(flags, kept.row) ?? kept.source;
  return chosen.length === 0 || (chosen.includes(kept.row) && isSameTracker(kept, { ...kept, source }));
}

/** The tracker's lines of a new `.env`. */
export function newTrackerSettings({ row, source, settings }: WantedTracker, stateDir: string) {
  const values = Object.entries(settings).flatMap(([name, value]) =>
    name in row.options && typeof value === 'string' ? [[name, value] as const] : [],
  );
  return Object.fromEntries(new Map([[row.selectedBy, source ?? row.defaultSource(stateDir)], ...values]));
}

function sourceIn(flags: TrackerFlags, { selectedBy }: TrackerRow): string | undefined {
  const value = flags[selectedBy];
  return typeof value === 'string' ? value : undefined;
}
