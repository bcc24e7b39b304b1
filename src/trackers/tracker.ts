import type { InstanceRow } from '../overview/rows.ts';
import type { Change } from '../workflow/change.ts';
import type { History } from '../workflow/history.ts';
import type { Parent } from '../workflow/stack.ts';
import type { MergeMethod, PullLink, PullRequest, Task } from '../workflow/task.ts';
import type { TaskKind } from '../workflow/task-kinds.ts';

/**
 * Where tasks live, as one worker sees it. A method that cannot tell throws, with a message for the operator, and
 * never answers "none". Every write may be repeated after a crash and lands once. All text that is written passes the
 * outbound filter here, so no caller can forget it.
 */
export interface Tracker {
  /** Whether the operator accepts and rejects work here, and not by merging a pull request. */
  readonly supportsAcceptReject: boolean;
  /** Files that change whenever a task does, where there are such, so that nobody need wait for the next poll. */
  readonly watchPaths?: string[];
  /** Where there are none, work is merged in the user's clone. */
  readonly pulls?: Pulls;

  /** Every unfinished task. When nothing changed this costs one conditional request, from a new process too. */
  list(): Promise<Task[]>;
  /** The task as it is this moment. `closed` is finished or deleted; `unlisted` is open, but in no state. */
  read(id: string): Promise<Task | 'closed' | 'unlisted'>;
  /** Free while the task is unchanged, but for what must be polled, which is asked less often as it ages. */
  history(task: Task): Promise<History>;
  /** Does `read` with what was last polled for the task, and says whether anything of that is due. Changes are still read. */
  withoutPolling?<T>(id: string, read: () => Promise<T>): Promise<{ value: T; isDue: boolean }>;
  /** A closed task's history, where people can say something as they close it. Nothing if it was deleted. */
  readClosed?(id: string): Promise<TaskPast | undefined>;
  /** One sentence for each unmet dependency that nobody waived. Free for a task that has none. */
  blockers(task: Task): Promise<string[]>;
  /** Those of its dependencies for which ccloop delivered something. Free for a task that has none. */
  parents(task: Task): Promise<Parent[]>;
  /** Tasks that were finished lately, where that does not merge their commits. They are shown as in review. */
  accepted?(): Task[];
  /** The tasks that this one mentions, the output of its failing checks, and its attachments, saved into `folder`. */
  context(task: Task, folder: string): Promise<TaskContext>;
  pull(number: number): Promise<PullRequest | undefined>;

  /** Why no pull request could be opened, as far as that can be told before there is one. */
  deliveryProblem?(): Promise<string | undefined>;

  /** Reads the task afresh, claims it and, for an author, sets it running. The same `op` again wins again. */
  claim(task: Task, claim: Claim): Promise<ClaimResult>;
  /** Extends whatever lease this worker has on the task. */
  renew(id: string, expiresAt: string): Promise<void>;
  /** Whether, read afresh, the task is still open, in the claim's round and state, and this claim's. */
  holds(id: string, claim: Claim): Promise<boolean>;
  /** Gives a claim up without a result, and leaves the task's state to whoever changed it. */
  abandon(id: string, claim: Claim, reason: string, words?: LastWords): Promise<void>;

  /** Opens the branch's pull request, or updates what no person has edited in it; a board saves the patch. */
  deliver(id: string, delivery: Delivery): Promise<PullLink | undefined>;
  /** Says what happened, then moves the task. `void`: the task had moved on, and nothing was written. */
  record(id: string, change: Change): Promise<'recorded' | 'void'>;
  create(task: NewTask): Promise<Pick<Task, 'id' | 'ref' | 'url'> & { duplicate?: boolean }>;
  /** Changes its place in the queue, and not its state. */
  arrange(id: string, wanted: Arrangement, op: string): Promise<void>;
  /** Takes the task off the list for good, if it is still in the state that it was read in. */
  cancel(task: Task, op: string): Promise<void>;
  /** Adds the operator's words as a trusted comment. */
  reply(id: string, text: string, op: string): Promise<void>;
  /** Says something in ccloop's own voice, where tasks have comments. It changes no state and starts no run. */
  announce?(id: string, text: string, op: string): Promise<void>;

  quota(): InstanceRow['quota'];
}

export interface Pulls {
  /** The ways in which the repository lets work be merged into this branch. */
  methods(base: string): Promise<MergeMethod[]>;
  /** Makes the next `history` of the task read its pull request, reviews and checks afresh. */
  expire(id: string): void;
  retarget(id: string, pull: number, base: string): Promise<void>;
  /** Merges it if it is still at `commit`. What the tracker refuses is thrown as a `Refusal`, in its words. */
  merge(id: string, pull: number, commit: string, method: MergeMethod): Promise<'merged' | 'queued'>;
}

export interface TaskPast {
  task: Pick<Task, 'id' | 'ref'>;
  history: History;
}

export interface Claim {
  op: string;
  role: 'author' | 'reviewer';
  /** The round that the run was planned in. */
  round: string;
  expiresAt: string;
}

/** What a run still has to say when its task takes no result. */
export type LastWords = Pick<Change, 'text' | 'answer' | 'answered'>;

export type ClaimResult = { won: true } | { won: false; reason: string };

export interface Delivery {
  branch: string;
  base: string;
  commit: string;
  title: string;
  /** The tracker adds its own way of closing the task. */
  body: string;
  /** Whether a pull request that exists keeps its own text. */
  onlyIfNew?: boolean;
  /** The branch's changes, for a tracker that has no pull requests to show them in. */
  patch(): Promise<string>;
}

export type Arrangement = Partial<Pick<Task, 'priority' | 'held'>>;

export interface NewTask extends Partial<Pick<Task, 'priority' | 'model' | 'effort'>> {
  op: string;
  title: string;
  body: string;
  kind: TaskKind;
  /** While a task with this key is unfinished, that one is given back as a duplicate. */
  key?: string;
}

export interface TaskContext {
  references: Reference[];
  attachments: Attachment[];
  failedJobs?: FailedJob[];
}

/** Why a check of the task's pull request fails. A text that could not be read says so. Secrets are not hidden yet. */
export interface FailedJob {
  name: string;
  annotations: string;
  log: string;
}

export interface Reference {
  ref: string;
  title: string;
  state: string;
  labels: string[];
  updatedAt: string;
  /** Empty if its author is not trusted and nobody approved it. */
  body: string;
  /** Trusted ones, oldest first. */
  comments: { author: string; text: string }[];
  attachmentUrls: string[];
}

export type Attachment = { url: string; path: string } | { url: string; failure: string };
