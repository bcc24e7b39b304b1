import { found, Rejection } from './replies.ts';
import { accountRoutes } from './routes/account.ts';
import { checkRoutes } from './routes/checks.ts';
import { commentRoutes } from './routes/comments.ts';
import { graphqlRoutes } from './routes/graphql.ts';
import { issueRoutes } from './routes/issues.ts';
import { jobRoutes } from './routes/jobs.ts';
import { mergeRoutes } from './routes/merges.ts';
import { pullRoutes } from './routes/pulls.ts';

const REPO = '/repos/{owner}/{repo}';
const TABLE = {
  ...accountRoutes,
  ...commentRoutes,
  ...issueRoutes,
  ...pullRoutes,
  ...mergeRoutes,
  ...checkRoutes,
  ...jobRoutes,
  ...graphqlRoutes,
};

/** In the tables `~` stands for a repository's path. */
const ROUTES = Object.entries(TABLE).map(([key, handle]) => {
  const name = key.replace('~', REPO);
  const source = name
    .replace(/\{(\w+_(?:number|id))\}/g, '(?<$1>\\d+)')
    .replace('{ref}', '(?<ref>.+)')
    .replace(/\{(\w+)\}/g, '(?<$1>[^/]+)');
  return { name, pattern: new RegExp(`^${source}$`), handle };
});

/** Finds the route, and names it in the request. A path by repository id is logged by name, for patterns to match. */
export function locate(github, request) {
  request.path = request.path.replace(/^\/repositories\/(\d+)/, (whole, id) => {
    const repo = github.repos.find((candidate) => candidate.id === Number(id));
    return repo ? `/repos/${repo.fullName}` : whole;
  });
  for (const { name, pattern, handle } of ROUTES) {
    const match = pattern.exec(`${request.method} ${request.path}`);
    if (!match) continue;
    request.route = name;
    const params = Object.entries(match.groups ?? {}).map(([key, value]) => [key, decodeURIComponent(value)]);
    return { handle, params: Object.fromEntries(params) };
  }
}

export function dispatch(github, request, place) {
  const { handle, params } = found(place);
  const call = { ...request, body: request.body ?? {}, github, params, by: { by: request.login } };
  if (!params.repo) return handle(call);

  const asked = `${params.owner}/${params.repo}`;
  const repo = found(github.findRepo(asked));
  found(repo.isVisibleTo(request.login));
  if (repo.fullName.toLowerCase() !== asked.toLowerCase()) return moved(github, request, repo);

  const number = params.issue_number ?? params.pull_number;
  const issue = number && found(repo.issue(Number(number)));
  if (params.pull_number) found(issue.isPull);
  if (issue?.deleted) throw new Rejection(410, 'This issue was deleted');
  const mustPush = () => {
    if (!repo.canPush(request.login)) throw new Rejection(403, 'Must have push access to this repository.');
  };
  return handle({ ...call, repo, issue, mustPush });
}

function moved(github, { method, path, query }, repo) {
  const search = String(new URLSearchParams(query));
  const rest = path.replace(/^\/repos\/[^/]+\/[^/]+/, '') + (search && `?${search}`);
  const location = `${github.url}/repositories/${repo.id}${rest}`;
  return new Rejection(method === 'GET' ? 301 : 307, 'Moved Permanently', { headers: { location } }).reply;
}
