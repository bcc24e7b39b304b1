import type { AccountPlace } from '../../locks/accounts.ts';
import type { Environment } from '../../processes/spawn.ts';
import { expandTilde } from '../../storage/home.ts';
import { MACHINE_OPTIONS } from '../config/options.ts';
import { accountKey, authorOf, reviewerOf } from '../performers.ts';
import { entriesOf, type GlobalConfig } from '../registry.ts';
import { readInstance } from './read-instance.ts';

export interface AccountUse {
  /** As the store knows it: `codex:work` for the Codex login of `work`. */
  key: string;
  name: string;
  place: AccountPlace;
}

/** Each use of an account by an instance, then the accounts that were added and that none uses. */
export function accountUses(config: GlobalConfig, env: Environment): AccountUse[] {
  const used = entriesOf(config).flatMap((entry) => {
    const { settings } = readInstance(entry, env);
    if (!settings) return [];
    const place = { dir: settings.CLAUDE_ACCOUNT_LOCK_DIR, url: settings.CLAUDE_ACCOUNT_LOCK_URL };
    return [authorOf(settings), reviewerOf(settings) ?? []]
      .flat()
      .flatMap(({ agent, accounts }) => accounts.map((name) => ({ key: accountKey(agent.kind, name), name, place })));
  });
  const place = { dir: expandTilde(MACHINE_OPTIONS.CLAUDE_ACCOUNT_LOCK_DIR.default, env) };
  const unused = Object.keys(config.accounts).filter((name) => !used.some((use) => use.name === name));
  return [...used, ...unused.map((name) => ({ key: name, name, place }))];
}
