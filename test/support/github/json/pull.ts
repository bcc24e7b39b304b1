import { commentJson, sharedJson } from './issue.ts';
import { authorJson, each, identity, repoJson, urls, userJson } from './repository.ts';

/** As the list gives it: with neither `merged` nor `mergeable`. */
export function listedPullJson(pull, { headers }) {
  const { repo, commit } = pull;
  const url = pullUrl(pull);
  return {
    ...identity(pull.id, url),
    ...urls(url, 'comments commits diff issue patch review_comment review_comments statuses'),
    ...sharedJson(pull, headers),
    head: endJson(pull.from, pull.branch, commit),
    base: endJson(repo, pull.base, repo.head(pull.base) ?? commit),
    draft: pull.draft,
    merged_at: pull.mergedAt,
    merge_commit_sha: pull.mergeCommit,
    auto_merge: null,
    _links: each('comments commits statuses html issue review_comments review_comment self', { href: url }),
  };
}

/** `mergeable` is always "still computing", the answer that a client must be ready for. */
export function pullJson(pull, call) {
  return {
    ...listedPullJson(pull, call),
    merged: pull.merged,
    ...each('mergeable merged_by', null),
    mergeable_state: 'unknown',
    maintainer_can_modify: false,
    comments: pull.comments.length,
    review_comments: pull.inlineComments.length,
    ...each('additions deletions changed_files commits', 1),
  };
}

export function reviewJson(pull, { id, body, by, state, commit, at }) {
  return {
    id,
    node_id: `N_${id}`,
    body,
    state,
    commit_id: commit,
    ...(state !== 'PENDING' && { submitted_at: at }),
    ...authorJson(pull.repo, by),
    html_url: `${pull.url}#pullrequestreview-${id}`,
    pull_request_url: pullUrl(pull),
    _links: each('html pull_request', { href: pull.url }),
  };
}

export function inlineJson(comment, call) {
  const { issue: pull, path, line, review } = comment;
  return {
    ...commentJson(comment, call),
    issue_url: undefined,
    html_url: `${pull.url}#discussion_r${comment.id}`,
    in_reply_to_id: comment.replyTo?.id,
    path,
    line,
    original_line: line,
    diff_hunk: `@@ -${line} +${line} @@`,
    pull_request_review_id: review.id,
    ...each('commit_id original_commit_id', review.commit),
    pull_request_url: pullUrl(pull),
    _links: each('self html pull_request', { href: pull.url }),
  };
}

function pullUrl({ repo, number }) {
  return `${repo.apiUrl}/pulls/${number}`;
}

function endJson(repo, ref, sha) {
  return { label: `${repo.owner}:${ref}`, ref, sha, repo: repoJson(repo), user: userJson(repo.github, repo.owner) };
}
