import { findTypedBlocks } from '../../text/find-typed-blocks.ts';
import { fingerprint } from '../../text/fingerprint.ts';
import { isStackBranch, type Parent } from '../../workflow/stack.ts';
import {
  type Dependency,
  type DonePolicy,
  readDependencies,
  refOf,
  type Target,
  unlabelledMaintenance,
  whyUnmet,
} from './dependencies.ts';
import { type ForgeParent, parentOf } from './parents.ts';
import type { Reads } from './reads.ts';
import type { Repository } from './repository.ts';
import { contentOf, Issue } from './shapes.ts';
import { threadOf } from './thread.ts';

/** The search for a cycle looks at this many issues at most. */
const LONGEST_SEARCH = 50;
const UNSEEN = [403, 404, 410];

interface Reader {
  repo: Repository;
  reads: Reads;
}

interface Search extends Reader {
  policy: DonePolicy;
}

type Listed = Dependency & { isWaived: boolean };

export async function blockersOf(repo: Repository, issue: Issue, policy: DonePolicy): Promise<string[]> {
  const search = { repo, reads: repo.notes(issue.number).reads, policy };
  const { dependencies, problems } = await dependenciesOf(search, issue);
  const blockers = [...problems];
  for (const dependency of dependencies.filter(({ isWaived }) => !isWaived)) {
    const target = await fetchTarget(search, dependency);
    const parent = await parentFor(search, issue, dependency, target);
    const unmet = whyUnmet(dependency, targetOf(target, parent), policy);
    if (!unmet) continue;
    const cycle = await pathTo(search, `#${issue.number}`, local(repo, dependency), new Set());
    blockers.push(
      cycle ? `These wait for each other in a cycle: ${[`#${issue.number}`, ...cycle].join(' → ')}.` : unmet,
    );
  }
  return [...new Set(blockers)];
}

export function parentsOf(repo: Repository, issue: Issue): Promise<Parent[]> {
  return parentsIn({ repo, reads: repo.notes(issue.number).reads }, issue, issue, new Set([issue.number]));
}

async function parentsIn(search: Reader, child: Issue, issue: Issue, seen: Set<number>): Promise<Parent[]> {
  const parents: Parent[] = [];
  for (const dependency of (await dependenciesOf(search, issue)).dependencies) {
    if (local(search.repo, dependency).repo || seen.has(dependency.number)) continue;
    seen.add(dependency.number);
    const target = await fetchTarget(search, dependency);
    const parent = await parentFor(search, child, dependency, target);
    const needsNoCode = dependency.isWaived || (dependency.state === 'closed' && !dependency.isLink);
    if (!target || !parent || (needsNoCode && parent.work?.state === 'dropped')) continue;
    // Work that was merged into its own parent's branch goes on from there.
    if (isStackBranch(parent.mergedInto ?? '')) parents.push(...(await parentsIn(search, child, target, seen)));
    parents.push(parent);
  }
  return parents;
}

async function parentFor(
  { repo }: Reader,
  child: Issue,
  dependency: Dependency,
  target?: Issue,
): Promise<ForgeParent | undefined> {
  return target && !local(repo, dependency).repo ? parentOf(repo, child.number, target) : undefined;
}

async function dependenciesOf(search: Reader, issue: Issue): Promise<{ dependencies: Listed[]; problems: string[] }> {
  const links = await linksOf(search, issue);
  const written = readDependencies(issue.body);
  const listed = Array.isArray(written) ? written : [];
  const problems = Array.isArray(written) ? unlabelledMaintenance(issue) : [written.problem];
  if (links.length + problems.length + listed.length === 0) return { dependencies: [], problems };

  const { entries } = await threadOf(search.repo, issue);
  const waived = entries.findLast((entry) => entry.waived)?.waived ?? [];
  const isWaived = waived[0] === blockPrint(issue);
  return {
    dependencies: [
      ...listed.map((dependency) => ({ ...dependency, isWaived })),
      ...links.map((link) => ({ ...link, isWaived: isWaived && waived.includes(refOf(link)) })),
    ],
    problems: isWaived ? [] : problems,
  };
}

/** What waiving covers: the block as it is written now, then each of the present links. */
export async function waiverOf(repo: Repository, issue: Issue): Promise<string[]> {
  const links = await linksOf({ repo, reads: repo.notes(issue.number).reads }, issue);
  return [blockPrint(issue), ...links.map(refOf)];
}

function blockPrint({ body }: Issue): string {
  return fingerprint(findTypedBlocks(body).flatMap(({ name, raw }) => (name === 'maintain' ? [] : raw)));
}

/** The forge's own "blocked by" links. A server without the route has none. */
async function linksOf({ repo, reads }: Reader, issue: Issue, inRepo = repo.name): Promise<Dependency[]> {
  if (issue.pull_request || issue.issue_dependencies_summary?.total_blocked_by === 0) return [];
  const path = repo.client.paged(`/repos/${inRepo}/issues/${issue.number}/${repo.forge.routes.blockedBy}`);
  const linked = await reads.list(path, Issue, { stamp: contentOf(issue) + issue.updated_at, absent: [404, 410] });
  return linked.map(({ number, html_url }) => {
    const linkedRepo = /([^/]+\/[^/]+)\/(?:issues|pulls?)\/\d+$/.exec(html_url)?.[1];
    return local(repo, { type: 'issue', state: 'closed', number, repo: linkedRepo, isLink: true });
  });
}

/** The list of issues tells when a target in this repository changes. One elsewhere has to be polled. */
async function fetchTarget({ repo, reads }: Reader, dependency: Dependency): Promise<Issue | undefined> {
  const { repo: elsewhere, number } = local(repo, dependency);
  const task = elsewhere ? undefined : repo.issues.known(number);
  if (task) return task;
  const freshness = elsewhere ? ({ again: 'age' } as const) : { stamp: repo.issues.mark(number) };
  const [issue] = await reads.pages(`/repos/${elsewhere ?? repo.name}/issues/${number}`, Issue, {
    ...freshness,
    absent: UNSEEN,
  });
  return issue;
}

/** The chain of unmet dependencies that leads from this one to `goal`, if there is one. */
async function pathTo(
  search: Search,
  goal: string,
  from: Dependency,
  visited: Set<string>,
): Promise<string[] | undefined> {
  const ref = refOf(from);
  if (visited.has(ref) || visited.size >= LONGEST_SEARCH) return undefined;
  const issue = await fetchTarget(search, from);
  if (issue?.state !== 'open' || !whyUnmet(from, targetOf(issue), search.policy)) return undefined;
  if (ref === goal) return [ref];
  visited.add(ref);
  const written = readDependencies(issue.body);
  const onward = (Array.isArray(written) ? written : []).map((next) =>
    local(search.repo, { ...next, repo: next.repo ?? from.repo }),
  );
  for (const next of [...onward, ...(await linksOf(search, issue, from.repo))]) {
    const rest = await pathTo(search, goal, next, visited);
    if (rest) return [ref, ...rest];
  }
  return undefined;
}

function local(repo: Repository, dependency: Dependency): Dependency {
  return dependency.repo?.toLowerCase() === repo.name.toLowerCase() ? { ...dependency, repo: undefined } : dependency;
}

function targetOf(issue: Issue | undefined, parent?: Parent): Target | undefined {
  if (!issue) return undefined;
  const state = issue.pull_request?.merged_at ? 'merged' : issue.state === 'open' ? 'open' : 'closed';
  return { state, isPull: Boolean(issue.pull_request), labels: issue.labels, parent };
}
