// Check runs, workflow runs and commit statuses, read as one list.
import * as z from 'zod';
import { hasFailed } from '../forge/checks.ts';
import type { ForgeClient } from '../forge/client.ts';
import { hasStatus } from '../forge/failure.ts';
import type { Freshness } from '../forge/reads.ts';
import type { Repository } from '../forge/repository.ts';

const REFUSED = [403, 404, 422];

const Optional = z.string().nullish();
export const Run = z.object({ id: z.number(), name: Optional, conclusion: Optional, html_url: Optional });
const CheckRun = Run.extend({
  app: z.object({ slug: Optional }).nullish(),
  check_suite: z.object({ id: z.number() }).nullish(),
  output: z.object({ title: Optional, summary: Optional, text: Optional }).nullish(),
});
type CheckRun = z.infer<typeof CheckRun>;
const WorkflowRun = Run.extend({ workflow_id: z.number(), check_suite_id: z.number().nullish() });
const Status = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: Optional,
  target_url: Optional,
});
const CheckRuns = z.object({ check_runs: z.array(CheckRun) });
const WorkflowRuns = z.object({ workflow_runs: z.array(WorkflowRun) });
const Statuses = z.object({ statuses: z.array(Status) });

/** A `job` is a check run of GitHub Actions, and has the job's id. A `workflow` is a run of several jobs. */
export type Check = CheckRun & { kind: 'job' | 'check' | 'workflow' | 'status' };

/** The newest run of each check on a commit. It is not `readable` if the token may see none but statuses. */
export async function newestChecks(
  repo: Repository,
  issue: number,
  commit: string,
  again?: Freshness['again'],
): Promise<{ checks: Check[]; readable: boolean }> {
  const { reads, data } = repo.notes(issue);
  const paths = pathsOf(repo, commit);
  const read = <T>(path: string, schema: z.ZodType<T>): Promise<T[]> => {
    // A refusal costs quota every time, and would not change.
    const wasRefused = data.answers[path]?.pages.length === 0;
    return reads.pages(path, schema, { again: wasRefused ? undefined : again, absent: REFUSED });
  };

  const checkPages = await read(paths.checkRuns, CheckRuns);
  const checkRuns = checkPages.flatMap((page) => page.check_runs);
  const hasNamesakes = checkRuns.some((run) => hasFailed(run) && checkRuns.some((other) => isLater(other, run)));
  // Fine-grained tokens cannot read check runs. And only workflow runs tell a job's rerun from its namesake in another workflow.
  const workflowPages = checkPages.length === 0 || hasNamesakes ? await read(paths.workflowRuns, WorkflowRuns) : [];
  const workflowRuns = workflowPages.flatMap((page) => page.workflow_runs);
  const workflowOf = ({ check_suite: suite }: CheckRun) =>
    workflowRuns.find((run) => run.check_suite_id === suite?.id)?.workflow_id;

  const runs: Check[] =
    checkPages.length > 0
      ? newestBy(checkRuns, (run) => [run.app?.slug, workflowOf(run), run.name].join()).map(checkOfRun)
      : newestBy(workflowRuns, (run) => String(run.workflow_id)).map((run) => ({ ...run, kind: 'workflow' }));
  const statuses = (await read(paths.statuses, Statuses)).flatMap((page) => page.statuses);
  return { checks: [...runs, ...statuses.map(checkOfStatus)], readable: checkPages.length + workflowPages.length > 0 };
}

export function seedChecks(repo: Repository, issue: number, commit: string): void {
  const { reads } = repo.notes(issue);
  const paths = pathsOf(repo, commit);
  reads.seed(paths.checkRuns, { check_runs: [] });
  reads.seed(paths.statuses, { statuses: [] });
}

export async function mayReadChecks(client: ForgeClient, repo: string, branch: string): Promise<boolean> {
  try {
    await client.get(`/repos/${repo}/commits/${encodeURIComponent(branch)}/check-runs?per_page=1`, z.unknown());
    return true;
  } catch (error) {
    // An empty repository has no commit to ask about, which says nothing against the token.
    if (hasStatus(error, 403, 404, 409, 422)) return error.status !== 403;
    throw error;
  }
}

function isLater(run: CheckRun, than: CheckRun): boolean {
  return run.name === than.name && run.id > than.id;
}

function newestBy<T extends { id: number }>(runs: T[], keyOf: (run: T) => string): T[] {
  return [...new Map(runs.toSorted((a, b) => a.id - b.id).map((run) => [keyOf(run), run])).values()];
}

function checkOfRun(run: CheckRun): Check {
  return { ...run, kind: run.app?.slug === 'github-actions' ? 'job' : 'check' };
}

function checkOfStatus({ id, context, state, description, target_url }: z.infer<typeof Status>): Check {
  return { kind: 'status', id, name: context, conclusion: state, html_url: target_url, output: { title: description } };
}

function pathsOf({ path, client }: Repository, commit: string) {
  return {
    checkRuns: client.paged(`${path}/commits/${commit}/check-runs`),
    statuses: client.paged(`${path}/commits/${commit}/status`),
    workflowRuns: client.paged(`${path}/actions/runs?head_sha=${commit}`),
  };
}
