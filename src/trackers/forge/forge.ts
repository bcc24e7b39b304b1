import type { Finding } from '../../setup/doctor/finding.ts';
import type { MergeMethod } from '../../workflow/task.ts';
import type { TrackerSettings } from '../registry.ts';
import type { FailedJob } from '../tracker.ts';
import type { Source } from './attachments.ts';
import type { Check } from './checks.ts';
import type { ForgeClient } from './client.ts';
import type { Downloader } from './download.ts';
import type { Changes, Cursor } from './issues.ts';
import type { Freshness } from './reads.ts';
import type { Repository } from './repository.ts';
import type { Pull, Review, User } from './shapes.ts';
import type { Exchange } from './transport.ts';

/** Where one forge differs from another. The rest of this folder is the same for all of them. */
export interface Forge {
  api: Api;
  /** How long after a write a read may still lack it. */
  lagMs: number;
  /** What `doctor` should say of this forge alone. */
  findings?(client: ForgeClient, repo: string): Promise<Finding[]>;

  /** Tokens that may be refused a pull request although they may push and comment. */
  narrowTokens?: RegExp;
  /** What the server at the API's address is, if it is known to be something else. */
  otherKind?(client: ForgeClient): Promise<string | undefined>;

  /** The issues and pull requests that changed since the cursor, and with `resync` every open one. Nothing if none did. */
  changes(client: ForgeClient, repo: string, cursor: Cursor, resync: boolean): Promise<Changes | undefined>;
  mayWrite(client: ForgeClient, repo: string, login: string): Promise<boolean>;
  /** The logins of all who may write. Nothing if the token may not list them, or it would take more than `mostRequests`. */
  writers?(client: ForgeClient, repo: string, mostRequests: number): Promise<string[] | undefined>;
  /** What the API calls labels, in a request that adds them and in those that take one off an issue. */
  labels: {
    toAdd(repo: Repository, names: string[]): Promise<(string | number)[]>;
    toRemove(repo: Repository, issue: number, name: string): Promise<(string | number)[]>;
  };
  /** Below an issue's path: its events, and the issues that block it. */
  routes: { events: string; blockedBy: string };
  /** Who edited a body, or may have, newest first; nothing where there is no telling. */
  bodyEdits(repo: Repository, kind: 'issue' | 'pullRequest', number: number): Promise<BodyEdit[] | undefined>;

  /** The pull requests from this branch, open or not. */
  pullsFrom(repo: Repository, branch: string): Promise<Pull[]>;
  /** The statuses with which it refuses to open one. */
  pullRefusals: number[];
  /** The lists that hold a pull request's inline comments, given its reviews. */
  inlinePaths(repo: Repository, pull: number, reviews: Review[]): string[];
  /** Whether an inline comment can be answered in its own thread. */
  repliesInThreads: boolean;
  /** Makes a text harmless where the forge would act on a pull request's comments. */
  defuseOnPull?(text: string): string;
  mergeMethods(repo: Repository, base: string): Promise<MergeMethod[]>;
  merge(repo: Repository, pull: number, commit: string, method: MergeMethod): Promise<'merged' | 'queued'>;

  checks: {
    /** The newest run of each check on a commit. It is not `readable` if the token may be missing some. */
    newest(repo: Repository, issue: number, commit: string, again?: Freshness['again']): Promise<CheckList>;
    /** Notes that a commit which was pushed this moment has none. */
    seed(repo: Repository, issue: number, commit: string): void;
    failedJobs(downloader: Downloader, issue: number, commit: string): Promise<FailedJob[]>;
    mayRead(client: ForgeClient, repo: string, branch: string): Promise<boolean>;
  };

  uploads: {
    /** Whether the link is to a file that somebody uploaded. `hosts` are the forge's own. */
    isUpload(link: URL, hosts: readonly string[]): boolean;
    /** The uploads of an issue or comment to which its text has no whole link. */
    unlinked?(repo: Repository, source: Source): Promise<string[]>;
    /** The address from which the token can fetch it. */
    downloadLink(downloader: Downloader, source: Source, url: string): Promise<string>;
    /** The hosts to which a download may be sent on. */
    storage: RegExp;
  };
}

/** How a forge is spoken to. */
export interface Api {
  name: string;
  /** The names of its settings. */
  settings: { repo: string; token: string; url: keyof TrackerSettings };
  /** How else a token can be had, in words that follow "or". */
  login?: string;
  /** What to call the holder of a token that may not ask who it is. */
  namelessUser: string;
  /** What a refused token lacks, if the forge's complaint says so. */
  missingScope?(complaint: string): string | undefined;
  headers: Record<string, string>;
  page: { parameter: string; size: number };
  /** The address of the page after this one, where a Link header cannot be relied on. */
  nextPage?(url: URL, reply: Exchange): string | undefined;
  /** Puts a reply in the form of `shapes.ts`, which is GitHub's. */
  translate?(url: URL, data: unknown): unknown;
  /** How much new content one token may make. */
  creationLimits: { count: number; within: number; name: string }[];
  /** The least time between two polls with one token. */
  pollSpacingMs: number;
}

export interface BodyEdit {
  at: string;
  user: User;
}

export interface CheckList {
  checks: Check[];
  readable: boolean;
}
