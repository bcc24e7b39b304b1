import * as z from 'zod';
import { head } from '../../text/words.ts';
import type { Checks, TaskComment } from '../../workflow/history.ts';
import { PAGE_SIZE } from './client.ts';
import type { Repository } from './repository.ts';
import type { Pull } from './shapes.ts';
import type { Thread } from './thread.ts';

const FAILED = ['failure', 'error', 'timed_out', 'startup_failure'];
const UNDECIDED = ['pending', 'action_required'];
const REFUSED = [403, 404, 422];
const LONGEST_OUTPUT = 2000;

const Optional = z.string().nullish();
const Run = z.object({
  name: Optional,
  conclusion: Optional,
  html_url: Optional,
  output: z.object({ title: Optional, summary: Optional, text: Optional }).nullish(),
});
const CheckRuns = z.object({ check_runs: z.array(Run) });
const WorkflowRuns = z.object({ workflow_runs: z.array(Run) });
const Statuses = z.object({
  statuses: z.array(z.object({ context: z.string(), state: z.string(), description: Optional, target_url: Optional })),
});

/** How the head commit's checks stand. They change nothing that is listed, so a task in review polls them. */
export async function checksOf(
  repo: Repository,
  thread: Thread,
  pull: Pull,
): Promise<{ checks: Checks; failure?: TaskComment }> {
  const { reads } = repo.notes(thread.issue.number);
  const paths = pathsOf(repo, pull);
  const again = thread.state === 'review' && pull.state === 'open' ? 'age' : undefined;
  const read = async <T>(path: string, schema: z.ZodType<T>): Promise<T[]> => {
    // A refusal costs quota every time, and would not change.
    const wasRefused = repo.notes(thread.issue.number).data.answers[path]?.pages.length === 0;
    return reads.pages(path, schema, { again: wasRefused ? undefined : again, absent: REFUSED });
  };
  const checkRuns = await read(paths.checkRuns, CheckRuns);
  // Fine-grained tokens cannot read check runs, but may read the workflow runs behind most of them.
  const workflowRuns = checkRuns.length > 0 ? [] : await read(paths.workflowRuns, WorkflowRuns);
  const statuses = await read(paths.statuses, Statuses);
  const runs: z.infer<typeof Run>[] = [
    ...checkRuns.flatMap((page) => page.check_runs),
    ...workflowRuns.flatMap((page) => page.workflow_runs),
    ...statuses
      .flatMap((page) => page.statuses)
      .map(({ context, state, description, target_url }) => ({
        name: context,
        conclusion: state,
        html_url: target_url,
        output: { title: description },
      })),
  ];

  const failed = runs.filter(({ conclusion }) => FAILED.includes(conclusion ?? ''));
  if (failed.length > 0) {
    const text = [`Checks fail on commit ${pull.head.sha.slice(0, 7)}:`, ...failed.slice(0, 20).map(describe)].join(
      '\n\n',
    );
    const failure = {
      id: `checks:${pull.head.sha}`,
      source: 'checks',
      author: 'checks',
      at: pull.updated_at,
      text,
    } as const;
    return { checks: 'failing', failure: pull.state === 'open' ? failure : undefined };
  }
  if (runs.some(({ conclusion }) => UNDECIDED.includes(conclusion ?? 'pending'))) return { checks: 'pending' };
  if (runs.some(({ conclusion }) => conclusion === 'success')) return { checks: 'passing' };
  return { checks: checkRuns.length + workflowRuns.length > 0 ? 'none' : 'unreadable' };
}

export function seedChecks(repo: Repository, issue: number, pull: Pull): void {
  const { reads } = repo.notes(issue);
  const paths = pathsOf(repo, pull);
  reads.seed(paths.checkRuns, { check_runs: [] });
  reads.seed(paths.statuses, { statuses: [] });
}

function describe({ name, conclusion, html_url: url, output }: z.infer<typeof Run>): string {
  const said = [output?.title, output?.summary, output?.text].filter(Boolean).join('\n');
  return [`${name ?? 'A check'}: ${conclusion}`, url, head(said, LONGEST_OUTPUT)].filter(Boolean).join('\n');
}

function pathsOf({ path }: Repository, { head: { sha } }: Pull) {
  return {
    checkRuns: `${path}/commits/${sha}/check-runs?per_page=${PAGE_SIZE}`,
    statuses: `${path}/commits/${sha}/status?per_page=${PAGE_SIZE}`,
    workflowRuns: `${path}/actions/runs?head_sha=${sha}&per_page=${PAGE_SIZE}`,
  };
}
