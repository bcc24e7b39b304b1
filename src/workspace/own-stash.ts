import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../workflow/shell-word.ts';

/**
 * All checkouts of a clone share one stash, so an agent's `git stash pop` may take another task's work, or the user's.
 * This puts a `git` in `dir`, for the front of the agent's PATH, that marks the entries which it makes as `owner`'s and
 * takes back only those. Forbidding the stash would break commit hooks that use it.
 */
export function writeStashGuard(dir: string, realGit: string, owner: string): void {
  const mark = `ccloop-${createHash('sha256').update(owner).digest('hex').slice(0, 12)}`;
  const script = `#!/bin/sh
git=${shellWord(realGit)}
if [ "$1" = -C ] && [ "$3" = stash ]; then cd -- "$2" && shift 2 || exit; fi
[ "$1" = stash ] || exec "$git" "$@"
export GIT_COMMITTER_EMAIL=${mark}
case "$2" in
  pop | apply | drop | show) ;;
  list) shift 2; exec "$git" stash list --committer=${mark} "$@" ;;
  clear) echo 'Other checkouts share this stash. Drop your own entries instead.' >&2; exit 1 ;;
  *) exec "$git" "$@" ;;
esac
for word in "$@"; do
  case "$word" in -* | stash | "$2") ;; *) exec "$git" "$@" ;; esac
done
own=$("$git" stash list --committer=${mark} --format=%gd -1)
[ -n "$own" ] || { echo 'No stash entries of this task found.' >&2; exit 1; }
exec "$git" "$@" "$own"
`;
  mkdirSync(dir, { recursive: true });
  writeFileSync(join(dir, 'git'), script, { mode: 0o700 });
}
