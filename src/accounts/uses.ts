import { type AccountUse, usesOf } from '../config/agent-config.ts';
import { MACHINE_OPTIONS } from '../config/options.ts';
import { readInstance } from '../config/read-instance.ts';
import { entriesOf, type GlobalConfig } from '../config/registry.ts';
import type { Environment } from '../processes/spawn.ts';
import { expandTilde } from '../storage/home.ts';

/** Each use of an account by an instance, then the accounts that were added and that none uses. */
export function accountUses(config: GlobalConfig, env: Environment): AccountUse[] {
  const used = entriesOf(config).flatMap((entry) => usesOf(readInstance(entry, env).settings));
  const address = { dir: expandTilde(MACHINE_OPTIONS.CLAUDE_ACCOUNT_LOCK_DIR.default, env) };
  const unused = Object.keys(config.accounts).filter((name) => !used.some((use) => use.name === name));
  return [...used, ...unused.map((name) => ({ key: name, name, address }))];
}
