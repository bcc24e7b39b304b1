import { each, identity } from '../json/repository.ts';
import { found, paged } from '../replies.ts';
import { mustRead, runJson } from './checks.ts';

const checkOf = ({ repo }, id) => found(repo.checks.find((check) => check.id === Number(id)));

function jobJson(repo, check) {
  const run = runJson(repo, check);
  return {
    ...run,
    ...identity(check.id, `${repo.apiUrl}/actions/jobs/${check.id}`),
    run_id: check.suite,
    run_url: `${repo.apiUrl}/actions/runs/${check.suite}`,
    check_run_url: run.url,
    workflow_name: check.workflow,
    head_branch: check.branch,
    labels: [],
    ...each('created_at started_at completed_at', check.at),
    ...each('runner_id runner_name runner_group_id runner_group_name', null),
  };
}

function annotationJson(repo, { path = '.github', line = 1, level = 'failure', message }) {
  return {
    path,
    annotation_level: level,
    message,
    blob_href: `${repo.url}/blob/${path}`,
    ...each('start_line end_line', line),
    ...each('start_column end_column title raw_details', null),
  };
}

export const jobRoutes = {
  'GET ~/check-runs/{check_run_id}/annotations': (call) => {
    mustRead(call.repo.checksReadable, 'checks');
    return paged(call, checkOf(call, call.params.check_run_id).annotations, (one) => annotationJson(call.repo, one));
  },

  'GET ~/actions/runs/{run_id}/jobs': (call) => {
    mustRead(call.repo.actionsReadable, 'actions');
    const jobs = call.repo.checks.filter(({ suite }) => suite === Number(call.params.run_id));
    const wrap = (page) => ({ total_count: jobs.length, jobs: page });
    return paged(call, jobs, (job) => jobJson(call.repo, job), wrap);
  },

  'GET ~/actions/jobs/{job_id}/logs': (call) => {
    mustRead(call.repo.actionsReadable, 'actions');
    const { log, at } = checkOf(call, call.params.job_id);
    const stamped = found(log).replace(/^/gm, `${at.replace('Z', '.0000000Z')} `);
    return { status: 302, headers: { location: call.github.attachments.store(`\ufeff${stamped}`) } };
  },
};
