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
  /** Commands as the user set them. What their words name is opened: a script, a file of settings. */
  commands?: readonly (readonly string[])[];
  /** What an agent needs besides: its login and the user's settings for it. */
  rules?: readonly Rule[];
  /** The addresses of its model, which it reaches whatever the settings say. */
  endpoints?: readonly string[];
  /** Whether it keeps its login in macOS's Keychain. */
  keychain?: boolean;
}

/** One row of the table of paths. The row with the longest path decides, and of two with the same path the later. */
export type Rule =
  Mount | { kind: 'link'; path: string; target: string } | { kind: 'file'; path: string; text: string };

export interface Mount {
  /**
   * `hide` covers what another row would show. `seal` also makes writes fail where a private folder would take them.
   * `private` is a folder of the sandbox's own, which is thrown away unless it has a source.
   */
  kind: 'read' | 'write' | 'hide' | 'seal' | 'private';
  path: string;
  /** Where it is outside, if not at `path`. */
  source?: string;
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
