import type { AccountPlace } from '../../locks/accounts.ts';
import type { Environment } from '../../processes/spawn.ts';
import { expandTilde } from '../../storage/home.ts';
import { MACHINE_OPTIONS } from '../config/options.ts';
import type { Settings } from '../config/settings.ts';
import { accountKey, authorOf, lockPlaceOf, type Performer, reviewerOf } from '../performers.ts';
import { entriesOf, type GlobalConfig } from '../registry.ts';
import { readInstance } from './read-instance.ts';

export interface AccountUse {
  /** As the store knows it: `codex:work` for the Codex login of `work`. */
  key: string;
  name: string;
  place: AccountPlace;
}

export function performersOf(settings: Settings): Performer[] {
  return [authorOf(settings), reviewerOf(settings) ?? []].flat();
}

/** The accounts of an instance's author and reviewer. None if its settings cannot be read. */
export function usesOf(settings: Settings | undefined): AccountUse[] {
  if (!settings) return [];
  const place = lockPlaceOf(settings);
  return performersOf(settings).flatMap(({ agent, accounts }) =>
    accounts.map((name) => ({ key: accountKey(agent.kind, name), name, place })),
  );
}

/** Each use of an account by an instance, then the accounts that were added and that none uses. */
export function accountUses(config: GlobalConfig, env: Environment): AccountUse[] {
  const used = entriesOf(config).flatMap((entry) => usesOf(readInstance(entry, env).settings));
  const place = { dir: expandTilde(MACHINE_OPTIONS.CLAUDE_ACCOUNT_LOCK_DIR.default, env) };
  const unused = Object.keys(config.accounts).filter((name) => !used.some((use) => use.name === name));
  return [...used, ...unused.map((name) => ({ key: name, name, place }))];
}
