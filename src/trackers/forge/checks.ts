import { head, paragraphs } from '../../text/words.ts';
import type { Checks, TaskComment } from '../../workflow/history.ts';
import type { Repository } from './repository.ts';
import type { Pull } from './shapes.ts';
import type { Thread } from './thread.ts';

const FAILED = ['failure', 'error', 'timed_out', 'startup_failure'];
const UNDECIDED = ['pending', 'action_required'];
const MOST_NAMED = 20;
const LONGEST_OUTPUT = 2000;

export interface Check {
  name?: string | null;
  conclusion?: string | null;
  html_url?: string | null;
  output?: { title?: string | null; summary?: string | null; text?: string | null } | null;
}

export function hasFailed({ conclusion }: Check): boolean {
  return FAILED.includes(conclusion ?? '');
}

/** How the head commit's checks stand. They change nothing that is listed, so a task in review polls them. */
export async function checksOf(
  repo: Repository,
  thread: Thread,
  pull: Pull,
): Promise<{ checks: Checks; failure?: TaskComment }> {
  const again = thread.state === 'review' && pull.state === 'open' ? 'age' : undefined;
  const { checks, readable } = await repo.forge.checks.newest(repo, thread.issue.number, pull.head.sha, again);
  const failed = checks.filter(hasFailed);
  if (failed.length > 0)
    return { checks: 'failing', failure: pull.state === 'open' ? failureOf(pull, failed) : undefined };
  if (checks.some(({ conclusion }) => UNDECIDED.includes(conclusion ?? 'pending'))) return { checks: 'pending' };
  if (checks.some(({ conclusion }) => conclusion === 'success')) return { checks: 'passing' };
  return { checks: readable ? 'none' : 'unreadable' };
}

function failureOf({ head: { sha }, updated_at: at }: Pull, failed: Check[]): TaskComment {
  const text = paragraphs(`Checks fail on commit ${sha.slice(0, 7)}:`, ...failed.slice(0, MOST_NAMED).map(describe));
  return { id: `checks:${sha}`, source: 'checks', author: 'checks', at, text };
}

function describe({ name, conclusion, html_url: url, output }: Check): string {
  const said = [output?.title, output?.summary, output?.text].filter(Boolean).join('\n');
  return [`${name ?? 'A check'}: ${conclusion}`, url, head(said, LONGEST_OUTPUT)].filter(Boolean).join('\n');
}
