import type { Option } from '../config/options.ts';
import type { Environment } from '../processes/spawn.ts';
import type { CheckedInstance, Finding } from '../setup/doctor/finding.ts';
import type { Step } from '../setup/init-steps.ts';
import type { Target } from '../setup/init-target.ts';
import type { AgentIdentity } from '../workflow/change.ts';
import type { TrackerSettings } from './registry.ts';
import type { TokenSource } from './token.ts';
import type { Tracker } from './tracker.ts';

/**
 * All that the rest of ccloop knows of one kind of tracker. Every command loads the rows, so a row imports the tracker
 * itself only in `connect` and `setup`. A "source" says where one instance's tasks are: `owner/name`, or a folder.
 */
export interface TrackerRow<Options extends Record<string, Option> = Record<string, Option>, Name = keyof Options> {
  /** As it stands in a sentence: "keeps its tasks on GitHub". */
  name: string;
  /** A source, as it stands in a sentence. */
  describe(source: string): string;

  /** Its own settings, which stand in an instance's `.env`. */
  options: Options;
  /** The one of them that holds the source. An instance sets it for exactly one tracker. */
  selectedBy: Name;
  /** Those that must then be set too. */
  needs?: Name[];
  token: TokenSource<Name> | undefined;
  /** Whether branches are fetched from `origin` and pushed there. If not, they stay in the user's clone. */
  hasRemote: boolean;
  /** Where it keeps tasks on this machine. Runs cannot see these folders. */
  folders(source: string): string[];

  /**
   * Its flags of `ccloop init`, by the setting that each stands for. The flag for `selectedBy` chooses this tracker. One
   * without `help` is shared with an earlier tracker.
   */
  flags: { setting: Name; usage: string; help?: string }[];
  /**
   * For a tracker that may be on any host: its settings, if the flags or `origin` point to it. Only then is it chosen.
   * Given an environment, it may ask the server.
   */
  recognise?(origin: string, flags: TrackerFlags, env?: Environment): Promise<TrackerFlags | undefined>;
  /** The source that the address of a clone's `origin` names, if that is one of this tracker's. */
  sourceOfOrigin(address: string, flags: TrackerFlags): string | undefined;
  /** The source of a new instance for which neither a flag nor `origin` names one. */
  defaultSource(stateDir: string): string | undefined;

  /** Called once in a process, so whatever the function that it gives holds on to is shared by all instances. */
  connect(): Promise<OpenTracker>;
  setup(): Promise<TrackerSetup>;
}

/** The flags that were given, by setting. A switch is `true`. */
export type TrackerFlags = Partial<Record<string, string | true>>;

export type OpenTracker = (options: OpenOptions) => TrackerConnection;

/** A tracker is opened anew when one of these values changes. */
export interface OpenOptions {
  source: string;
  /** Empty for a tracker that takes none. */
  token: string;
  settings: TrackerSettings;
  worker: AgentIdentity;
  reviewer: AgentIdentity | undefined;
  /** The instance's environment, for its proxy variables. */
  env: Environment;
  cacheDir: string;
  /** For a dry run: nothing is written. */
  readOnly: boolean;
  /** The outbound filter. */
  filter(text: string): string;
  /** Whether the run with this id is unfinished. */
  isUnderWay(op: string): boolean;
  /** Whether this instance has ever started a run. */
  hasRun(): boolean;
}

export interface TrackerConnection {
  tracker: Tracker;
  /** The wanted interval, or a longer one if the tracker's rate limit asks for it. */
  pollIntervalMs(wantedMs: number): number;
  close(): void;
}

export interface TrackerSetup {
  /** What `init` has yet to do there. It changes nothing itself, and on a dry run it makes no request. */
  initSteps(source: string, init: TrackerInit): Promise<Step[]>;
  /** The tasks that an adopted AI Dispatcher worker has begun. `branches` are its workdir's. It changes nothing itself. */
  inFlight?(source: string, init: TrackerInit, branches: string[]): Promise<InFlight[]>;
  /** The words before `ccloop add` in what `init` prints last. */
  howToQueue: string;
  /** Its part of `doctor`. */
  check(source: string, checked: CheckedInstance): Promise<Finding[]>;
}

export interface InFlight {
  ref: string;
  /** What becomes of it, in words that follow its name. */
  fate: string;
  /** Where this worker goes on with it. */
  branch?: string;
  /** Records on the task what the tracker cannot tell from it. */
  takeOver?(): Promise<void>;
}

export interface TrackerInit {
  target: Target;
  worker: AgentIdentity;
  env: Environment;
  dryRun: boolean;
  warn(text: string): void;
}
