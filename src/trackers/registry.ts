// The only file that names a concrete tracker. To add one, give it a folder with a row, and list the row here.
import type { Settings } from '../config/settings.ts';
import { board } from './board/row.ts';
import { gitea } from './gitea/row.ts';
import { github } from './github/row.ts';
import type { TrackerRow } from './row.ts';

const ROWS = [github, gitea, board] as const;

export const TRACKERS: readonly TrackerRow[] = ROWS;

/** Where `init` keeps tasks if no flag chooses a tracker, and no tracker knows the clone's `origin`. */
export const FALLBACK: { row: TrackerRow; warning: string } = {
  row: board,
  warning: 'origin is not on github.com, so tasks live on a file board. GitHub Enterprise or Gitea needs --api-url.',
};

type OptionsOf<Rows> = Rows extends readonly [{ options: infer First }, ...infer Rest]
  ? First & OptionsOf<Rest>
  : unknown;
type TrackerOptions = OptionsOf<typeof ROWS>;

export const TRACKER_OPTIONS: TrackerOptions = Object.assign({}, ...TRACKERS.map(({ options }) => options));

/** The settings that are not any one tracker's own, but that a tracker may obey. */
const COMMON_SETTINGS = [
  'TRUSTED_USERS',
  'DEPENDENCY_DONE_LABELS',
  'DEPENDENCY_CLOSED_IS_DONE',
  'DEPENDENCY_PR_MERGED_IS_DONE',
] as const;

export type TrackerSettings = Pick<Settings, keyof TrackerOptions | (typeof COMMON_SETTINGS)[number]>;

export function trackerSettingsOf(settings: Settings): TrackerSettings {
  const names: string[] = [...Object.keys(TRACKER_OPTIONS), ...COMMON_SETTINGS];
  return Object.fromEntries(Object.entries(settings).filter(([name]) => names.includes(name))) as TrackerSettings;
}

/** Where one instance's tasks are. */
export interface SelectedTracker {
  row: TrackerRow;
  source: string;
}

/** Settings that were loaded select exactly one, so this throws only while they are being read. */
export function trackerOf(settings: Readonly<Record<string, unknown>>): SelectedTracker {
  const [row, second] = TRACKERS.filter(({ selectedBy }) => settings[selectedBy]);
  const lacking = row?.needs?.find((name) => !settings[name]);
  if (row && !second && lacking) throw new Error(`set ${lacking} beside ${row.selectedBy}`);
  if (row && !second) return { row, source: String(settings[row.selectedBy]) };
  const choices = (row && second ? [row, second] : TRACKERS).map(({ selectedBy }) => selectedBy).join(' or ');
  throw new Error(`set ${choices}${second ? ', not both' : ''}`);
}

/** The folders in which the instance's tracker keeps its tasks. */
export function trackerFolders(settings: Settings): string[] {
  const { row, source } = trackerOf(settings);
  return row.folders(source);
}

/** Hosts take a repository's name in any case; a folder's is taken as written. */
export function isSameTracker(a: SelectedTracker, b: SelectedTracker): boolean {
  const plain = ({ row, source }: SelectedTracker) => (row.hasRemote ? source.toLowerCase() : source);
  return a.row === b.row && plain(a) === plain(b);
}
