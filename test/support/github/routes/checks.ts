import { each, identity, repoJson, urls, userJson } from '../json/repository.ts';
import { paged, Rejection } from '../replies.ts';

const UNFINISHED = ['queued', 'in_progress', 'waiting', 'requested', 'pending'];

export function mustRead(readable, permission) {
  const headers = { 'x-accepted-github-permissions': `${permission}=read` };
  if (!readable) throw new Rejection(403, 'Resource not accessible by personal access token', { headers });
}

function commitOf({ repo, params: { ref } }) {
  const commit = /^[\da-f]{40}$/.test(ref) ? ref : repo.head(ref.replace(/^heads\//, ''));
  if (!commit) throw new Rejection(422, `No commit found for SHA: ${ref}`);
  return commit;
}

export function runJson(repo, { id, name, result, commit }) {
  return {
    ...identity(id, `${repo.apiUrl}/check-runs/${id}`),
    name,
    head_sha: commit,
    html_url: `${repo.url}/runs/${id}`,
    ...(UNFINISHED.includes(result)
      ? { status: result, conclusion: null }
      : { status: 'completed', conclusion: result }),
    pull_requests: [],
  };
}

function appJson({ github, url }, { app, at }) {
  return {
    id: github.user(`${app}[bot]`).id,
    ...each('node_id slug name description', app),
    ...each('external_url html_url', url),
    ...each('created_at updated_at', at),
    owner: userJson(github, 'github'),
    permissions: {},
    events: [],
  };
}

function checkRunJson(repo, check) {
  const run = runJson(repo, check);
  const { summary, at } = check;
  return {
    ...run,
    external_id: null,
    check_suite: { id: check.suite },
    app: appJson(repo, check),
    details_url: run.html_url,
    started_at: at,
    completed_at: run.conclusion && at,
    output: {
      title: null,
      summary,
      text: null,
      annotations_count: check.annotations.length,
      ...urls(run.url, 'annotations'),
    },
  };
}

/** Each job has a workflow run of its own here, with the id of its suite. */
function workflowRunJson(repo, check) {
  const run = runJson(repo, { ...check, id: check.suite, name: check.workflow });
  return {
    ...run,
    ...urls(run.url, 'jobs logs check_suite cancel rerun artifacts workflow'),
    run_number: check.id,
    check_suite_id: check.suite,
    workflow_id: repo.checks.find(({ workflow }) => workflow === check.workflow).id,
    ...each('created_at updated_at', check.at),
    ...each('repository head_repository', repoJson(repo)),
    head_branch: check.branch,
    head_commit: null,
    display_title: check.name,
    event: 'pull_request',
    path: '.github/workflows/ci.yml',
  };
}

function statusJson(repo, { id, name, result, summary, at }) {
  return {
    ...identity(id, `${repo.apiUrl}/statuses/${id}`),
    context: name,
    state: result,
    description: summary,
    ...each('target_url avatar_url', null),
    ...each('created_at updated_at', at),
  };
}

/** With no statuses at all it is `pending`. */
function combined(statuses) {
  if (statuses.some(({ result }) => result === 'failure' || result === 'error')) return 'failure';
  return statuses.length > 0 && statuses.every(({ result }) => result === 'success') ? 'success' : 'pending';
}

export const checkRoutes = {
  'GET ~/commits/{ref}/check-runs': (call) => {
    mustRead(call.repo.checksReadable, 'checks');
    const sha = commitOf(call);
    const checks = call.repo.checks.filter(({ commit }) => commit === sha);
    const wrap = (page) => ({ total_count: checks.length, check_runs: page });
    return paged(call, checks, (check) => checkRunJson(call.repo, check), wrap);
  },

  'GET ~/actions/runs': (call) => {
    mustRead(call.repo.actionsReadable, 'actions');
    const checks = call.repo.checks.filter(
      ({ commit, app }) => commit === (call.query.head_sha ?? commit) && app === 'github-actions',
    );
    const wrap = (page) => ({ total_count: checks.length, workflow_runs: page });
    return paged(call, checks, (check) => workflowRunJson(call.repo, check), wrap);
  },

  'GET ~/commits/{ref}/status': (call) => {
    const { repo } = call;
    mustRead(repo.statusesReadable, 'statuses');
    const sha = commitOf(call);
    const statuses = repo.statuses.filter(({ commit }) => commit === sha);
    const wrap = (page) => ({
      state: combined(statuses),
      sha,
      total_count: statuses.length,
      statuses: page,
      repository: repoJson(repo),
      ...each('url commit_url', `${repo.apiUrl}/commits/${sha}`),
    });
    return paged(call, statuses, (status) => statusJson(repo, status), wrap);
  },
};
