import type { ProcessIdentity } from '../processes/identity.ts';
import type { Confined } from '../sandbox/access.ts';
import type { Limits } from './limits.ts';

/** The first line on a runner's stdin. It holds secrets, so it is neither an argument nor a file. */
export interface StartRequest {
  dir: string;
  program: Confined;
  limits: Limits;
  /** The source of the agent's `streamedStderr`. */
  streamedStderr?: string;
  identity: ProcessIdentity;
  tag: string;
}

/** The second line, without which nothing runs. */
export const GO = 'go';

/** Among a runner's arguments, just before its folder. */
export const RUNNER_NAME = 'ccloop-runner';
