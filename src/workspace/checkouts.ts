import type { Git } from './git.ts';
import type { Kept, Status } from './status.ts';

/** Files that ccloop itself asks the user to keep in a checkout. */
export const SETTINGS_FILES = ['.ccloop-policy.env', '.ai-dispatcher-policy.env', '.claude-account'];

/** Where tasks are worked on: in a worktree each, or one at a time in the user's own checkout. */
export interface Checkouts {
  readonly kept: Kept;
  gitOf(task: string): Git;
  /** Whether there are files for the task to look at. */
  exists(task: string): boolean;
  /** Whether what changes there is now the task's doing, and never the user's. */
  belongsTo(task: string): boolean;
  /** Why the task may not have the place just now. */
  occupied(task: string): string | undefined;
  /** Makes the place, or reserves it for as long as this process lives. */
  reserve(task: string, base: string): Promise<void>;
  /** Makes it the task's until `leave`, across restarts. Returns the commit that the user was on, if any. */
  enter(task: string): Promise<string | undefined>;
  /** `status` is absent if the place was never the task's. */
  leave(task: string, status?: Status): Promise<void>;
  /** Gives the place up as it is, for a person to tidy. */
  forsake(task: string): void;
}
