import { readRegistry } from '../config/registry.ts';
import { DEFAULT_ACCOUNT } from '../config/settings.ts';
import { splitList } from '../config/value-types.ts';
import { Refusal } from '../text/errors.ts';
import { shellWord } from '../text/shell-word.ts';
import { sameName } from '../workflow/reviewers.ts';
import type { InitContext } from './init.ts';
import type { InitOptions, Target } from './init-target.ts';

/** Offers the registered accounts to a new instance that names none. Who pays is never decided without an answer. */
export async function offerAccounts(
  target: Target,
  options: InitOptions,
  { env, ask, print }: InitContext,
): Promise<string | undefined> {
  const names = Object.keys(readRegistry(env).accounts);
  const isOpen = target.isNew && !options.claudeAccount && !target.sources.CLAUDE_ACCOUNT;
  if (!isOpen || names.every((name) => name === DEFAULT_ACCOUNT)) return undefined;
  const known = `Registered accounts: ${names.join(', ')}.`;
  const answer = options.dryRun
    ? undefined
    : await ask(`${known} Which should it use? [names, all, or Enter for the default login]`);
  if (answer === undefined) {
    print(
      `${known} This instance takes the default login. To use them, set CLAUDE_ACCOUNT=${shellWord(names.join(','))} in its .env, or in defaults.env for every instance.`,
    );
    return undefined;
  }
  const registered = (typed: string) =>
    names.find((name) => name === typed) ?? names.find((name) => sameName(name, typed));
  const chosen = splitList(answer.normalize('NFKC'))
    .flatMap((part) => (registered(part) ? part : part.split(/\s+/)))
    .flatMap((typed) => {
      const meant = registered(typed) ?? (sameName(typed, 'all') ? names : undefined);
      if (!meant) throw new Refusal(`No account named "${typed}" is registered. Nothing was changed.`);
      return meant;
    });
  return [...new Set(chosen)].join(',') || undefined;
}
