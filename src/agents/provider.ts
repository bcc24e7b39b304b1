import type { Environment } from '../processes/spawn.ts';

/** Whose models an agent calls, and by which variables it pays. All of these are names of variables, never values. */
export interface Provider {
  name: string;
  /** Its program's own settings, which `.env` hands on. */
  variablePattern: RegExp;
  /** API keys. A gateway gets the first that is set. */
  keys: string[];
  /** Those keys that the program pays by whenever it finds them. */
  payingKeys: string[];
  /** A subscription's login, held in a variable. */
  loginTokens: string[];
  /** Where the program reads an account's key. Undefined if it reads the variable that the key is in. */
  accountKeyVariable: string | undefined;
  /** Set whenever a key pays, for a program that would prefer its stored login. */
  keyFirst?: Record<string, string>;
  /** Where it reads a gateway's token. Undefined if it reads the variable that the token is in. */
  gatewayTokenVariable: string | undefined;
  /** Undefined if only its own settings name a gateway. */
  gatewayUrlVariable: string | undefined;
  /** Its own address and the form of its own keys, which are no gateway's. */
  ownAddress: RegExp;
  ownKey: RegExp;
  route(sources: RouteSources): ModelRoute;
}

/** The credentials that belong to the address that an agent sends its requests to. */
export interface ModelRoute {
  /** Holds the gateway's or the cloud's own credential, which replaces every other login. */
  token?: string;
  /** What the agent needs for this route, secret or not. */
  variables: string[];
}

/** What a provider works its route out from. */
export interface RouteSources {
  env: Environment;
  /** Those of these variables that `.env` sets. */
  inFile(names: string[]): string[];
  /** Those that only the shell sets. */
  inShell(names: string[]): string[];
  gateway(url: string, keys: string[], headers?: string[]): ModelRoute;
}
