import { rowText } from '../../overview/row-text.ts';
import type { AccountRow, BackupRow, InstanceRow, RunRow, TaskRow } from '../../overview/rows.ts';
import { SECOND } from '../../text/time.ts';
import type { ConsoleOptions } from '../console.ts';
import type { Size } from '../screen/layout.tsx';
import { diffLines, proseLines } from '../screen/long-text.ts';
import { Clock } from './clock.ts';
import type { Dialog } from './dialog.ts';
import { lastResult } from './last-result.ts';
import { List } from './list.ts';
import { LogFeed, LogStream } from './log-feed.ts';
import { keyOf, nameOf, Overview, stateWord } from './overview.ts';
import { Query } from './query.ts';
import type { Movable, Scroll } from './scroll.ts';
import { SupervisorConnection } from './supervisor-connection.ts';

/** `ccloop runs` has the older ones. */
const MOST_RUNS = 2000;

export const VIEWS = ['Issues', 'Instances', 'Accounts', 'Backups', 'Runs', 'Logs', 'Digest'] as const;
export type View = (typeof VIEWS)[number];

/** What the store needs of the world outside the socket. */
export interface Host {
  changed(): void;
  /** Nothing changed but the log. */
  logged(): void;
  quit(): void;
  redraw(): void;
  copy(text: string): void;
  /** Runs a command of ccloop's on the terminal. False if it failed. */
  ccloop(args: string[]): Promise<boolean>;
  page(text: string): Promise<void>;
  browse(url: string): Promise<boolean>;
}

/** A `hint` or `done` fades by itself; `failed` and `kept` stay until the next key. */
export type Tone = 'hint' | 'pending' | 'done' | 'failed' | 'kept';

/** A text that covers the view. Details and diffs are those of the selection. */
interface Reader {
  of: 'details' | 'diff' | 'help';
  scroll: Scroll;
  /** What the help covers. */
  under?: Reader;
}

const FADE_MS = 6 * SECOND;

/** Everything that the console knows. Keys change it, and views only draw it. */
export class Store {
  readonly options: ConsoleOptions;
  readonly host: Host;
  readonly link: SupervisorConnection;
  readonly logStream: LogStream;
  readonly queries: { [M in 'detail' | 'diff' | 'runs' | 'prompt' | 'backups' | 'backupDiff']: Query<M> };
  readonly overview = new Overview();
  /** A long text is broken into rows once, and not for every frame. */
  readonly texts = { prose: lastResult(proseLines), diff: lastResult(diffLines) };

  size: Size = { width: 80, height: 24 };
  clock = new Clock(Date.now());
  view: View = 'Issues';
  /** Where Esc leads after jumps to a log or to backups, the latest last. */
  trail: readonly View[] = [];
  #reader: Reader | undefined;
  dialog: Dialog | undefined;
  message: { text: string; tone: Tone; at: number } | undefined;
  /** The rows with an action under way, and the word to show on each. */
  readonly pending = new Map<string, string>();
  log = new LogFeed({}, 'All');
  /** The small log under a list. */
  preview: LogFeed | undefined;
  wrapsLog = false;

  readonly issues = new List<TaskRow>({
    rows: () => this.overview.tasks,
    isPartial: () => !this.overview.hasAllTasks,
    keyOf,
    wordsOf: wordsOfTask,
  });
  readonly digest = new List<TaskRow>({
    rows: () => this.overview.digest.tasks,
    isPartial: () => !this.overview.hasAllTasks,
    keyOf,
    wordsOf: wordsOfTask,
  });
  readonly instances = new List<InstanceRow>({
    rows: () => this.overview.instances,
    keyOf: ({ name }) => name,
    wordsOf: ({ name, source, health }) => `${name} ${source} ${health}`,
  });
  readonly accounts = new List<AccountRow>({
    rows: () => this.overview.accounts,
    keyOf: ({ name }) => name,
    wordsOf: ({ name, state }) => `${name} ${state}`,
  });
  readonly backups = new List<BackupRow>({
    rows: () => this.allBackups.value ?? NO_ROWS,
    keyOf,
    wordsOf: ({ instance, task, cause, files }) =>
      `${instance} ${task ? this.overview.refOf(instance, task) : ''} ${cause} ${files.join(' ')}`,
  });
  readonly runs = new List<RunRow>({
    rows: () => this.allRuns.value ?? NO_ROWS,
    keyOf,
    wordsOf: (run) => `${nameOf(run)} ${run.title} ${run.outcome} ${run.role} ${run.account ?? ''}`,
  });

  constructor(options: ConsoleOptions, host: Host) {
    this.options = options;
    this.host = host;
    const link = new SupervisorConnection(options.env, {
      snapshot: (snapshot) => {
        for (const list of Object.values(this.#lists)) list.seekSelection();
        this.overview.replace(snapshot);
        host.redraw();
      },
      changes: (changes) => {
        this.overview.apply(changes);
        host.changed();
      },
      log: (batch) => {
        this.logStream.receive(batch);
        host.logged();
      },
      changed: host.changed,
    });
    this.link = link;
    this.logStream = new LogStream(link);
    this.queries = {
      detail: new Query(link, 'detail'),
      diff: new Query(link, 'diff'),
      runs: new Query(link, 'runs'),
      prompt: new Query(link, 'prompt'),
      backups: new Query(link, 'backups'),
      backupDiff: new Query(link, 'backupDiff'),
    };
  }

  get #lists() {
    const { issues, instances, accounts, backups, runs, digest } = this;
    return { Issues: issues, Instances: instances, Accounts: accounts, Backups: backups, Runs: runs, Digest: digest };
  }

  /** The present view's list. The log view has none. */
  get list() {
    return this.view === 'Logs' ? undefined : this.#lists[this.view];
  }

  get showsTasks(): boolean {
    return this.view === 'Issues' || this.view === 'Digest';
  }

  /** The list that the keys for issues act on. */
  get tasks(): List<TaskRow> {
    return this.view === 'Digest' ? this.digest : this.issues;
  }

  get reader(): Reader | undefined {
    return this.#reader;
  }

  set reader(reader: Reader | undefined) {
    this.#reader = reader;
    if (this.list) this.list.pinned = reader && (this.list.pinned ?? this.list.selectedKey);
  }

  get movable(): Movable {
    if (this.dialog?.kind === 'listing') return this.dialog.scroll;
    return this.reader?.scroll ?? this.list ?? this.log;
  }

  get allBackups() {
    return this.queries.backups.read({}, this.overview.revision());
  }

  get allRuns() {
    return this.queries.runs.read({ limit: MOST_RUNS }, this.overview.revision());
  }

  detailOf({ instance, id, state, since, reason }: TaskRow) {
    return this.queries.detail.read(
      { instance, id },
      `${state} ${since} ${reason} ${this.overview.revision(instance)}`,
    );
  }

  beginFrame(size: Size): void {
    this.size = size;
    this.clock = new Clock(Date.now());
    const { tone, at = 0 } = this.message ?? {};
    if ((tone === 'hint' || tone === 'done') && this.clock.reached(at + FADE_MS)) this.message = undefined;
  }

  show(view: View, trail: readonly View[] = []): void {
    this.reader = undefined;
    this.view = view;
    this.trail = trail;
  }

  jumpTo(view: View): void {
    this.show(view, [...this.trail, this.view]);
  }

  jumpBack(): void {
    this.show(this.trail.at(-1) ?? this.view, this.trail.slice(0, -1));
  }

  say(text: string, tone: Tone = 'hint'): void {
    this.message = { text, tone, at: Date.now() };
    this.host.changed();
  }
}

const NO_ROWS = [] as const;

function wordsOfTask(task: TaskRow): string {
  return `${task.state} ${stateWord(task)} ${nameOf(task)} ${task.title} ${rowText(task)} ${task.kind}`;
}
