import type { Environment } from '../processes/spawn.ts';

export interface Program {
  argv: readonly string[];
  cwd: string;
  env: Environment;
}

/** What one program may touch, besides the system's files and the toolchains. */
export interface Access {
  write: readonly string[];
  read: readonly string[];
  /** A folder that keeps its HOME and /tmp between runs. Without one they start empty and are thrown away. */
  privateDir?: string;
  /** Whether it has a network. Only a runner can serve one. */
  online?: boolean;
}

/** A program as the sandbox starts it: `[...wrapper, ...argv]`. With the sandbox off, the wrapper is empty. */
export interface Confined extends Program {
  wrapper: readonly string[];
  network?: Network;
}

/** What a runner serves to its program. */
export interface Network {
  /** Whether the program has a loopback of its own. If not, the runner puts its proxy's port in place of PROXY_PORT. */
  ownLoopback: boolean;
  /** The ports of this machine's loopback that the program may reach. */
  ports: readonly number[];
  /** If set, the only hosts that it may reach. */
  hosts?: readonly string[];
}

export const PROXY_PORT = '@PROXY_PORT@';
