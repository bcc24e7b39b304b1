import { randomUUID } from 'node:crypto';
import { found, ok, Rejection } from '../replies.ts';

/** Why it was not merged, or nothing if it was. */
function tryMerge({ repo, issue: pull, body, login }) {
  if (!pull.isOpen) return 'Pull Request is not mergeable';
  if (body.sha !== pull.commit) return 'Head branch was modified. Review and try the merge again.';
  if (!repo.mergeMethods.includes(body.merge_method))
    return `${body.merge_method} merges are not allowed on this repository.`;
  if (pull.refusal) return pull.refusal;
  try {
    pull.merge({ by: login, squash: body.merge_method !== 'merge' });
  } catch {
    return 'Pull Request has merge conflicts';
  }
}

const merged = (pull) => ({
  status: 'merged',
  details: { message: 'Pull request was merged.', sha: pull.mergeCommit },
});

export const mergeRoutes = {
  'PUT ~/pulls/{pull_number}/merge': (call) => {
    call.mustPush();
    const refusal = tryMerge(call);
    if (refusal) throw new Rejection(refusal.startsWith('Head branch') ? 409 : 405, refusal);
    return ok({ merged: true, message: 'Pull Request successfully merged', sha: call.issue.mergeCommit });
  },

  /** It answers "pending" whatever the outcome, which only the poll tells. */
  'PUT ~/pulls/{pull_number}/merge-async': (call) => {
    const { repo, issue: pull, body } = call;
    found(repo.mergesAsync);
    call.mustPush();
    if (pull.merged) return ok(merged(pull));
    const refusal = repo.hasMergeQueue ? undefined : tryMerge(call);
    const queued = { status: 'enqueued', details: { message: 'Pull request was added to the merge queue.' } };
    const result = refusal ? { status: 'failed', details: { message: refusal } } : pull.merged ? merged(pull) : queued;
    const uuid = randomUUID();
    pull.mergeRequests = { ...pull.mergeRequests, [uuid]: result };
    const details = {
      message: 'Merge request enqueued.',
      uuid,
      merge_method: body.merge_method,
      merge_action: 'default',
      expected_head_sha: body.sha,
    };
    return { status: 202, body: { status: 'pending', details } };
  },

  'GET ~/pulls/{pull_number}/merge-async/{uuid}': ({ issue, params }) => ok(found(issue.mergeRequests?.[params.uuid])),
};
