import { authorJson, each, identity, labelJson, urls, userJson } from './repository.ts';

const REACTIONS = ['+1', '-1', 'laugh', 'confused', 'heart', 'hooray', 'eyes', 'rocket'];

export function issueJson(issue, { headers }) {
  const { repo, blockers } = issue;
  const url = `${repo.apiUrl}/issues/${issue.number}`;
  const blocking = repo.numbered.filter((other) => other.blockers.includes(issue));
  const open = (issues) => issues.filter(({ isOpen }) => isOpen).length;
  const pullUrls = {
    url: `${repo.apiUrl}/pulls/${issue.number}`,
    ...urls(issue.url, 'diff patch'),
    html_url: issue.url,
  };
  return {
    ...identity(issue.id, url),
    ...urls(url, 'comments events labels'),
    ...sharedJson(issue, headers),
    repository_url: repo.apiUrl,
    state_reason: issue.stateReason,
    comments: issue.comments.length,
    reactions: rollup(url, issue.reactions),
    ...(issue.isPull
      ? { pull_request: { ...pullUrls, merged_at: issue.mergedAt } }
      : {
          issue_dependencies_summary: {
            blocked_by: open(blockers),
            total_blocked_by: blockers.length,
            blocking: open(blocking),
            total_blocking: blocking.length,
          },
        }),
  };
}

/** What an issue and a pull request have in common. */
export function sharedJson(issue, headers) {
  const { repo } = issue;
  return {
    number: issue.number,
    title: issue.title,
    ...bodyJson(issue.github, issue.body || null, headers),
    html_url: issue.url,
    state: issue.isOpen ? 'open' : 'closed',
    labels: issue.labels.map((name) => labelJson(repo, repo.findLabel(name))),
    ...authorJson(repo, issue.author),
    ...each('assignee milestone', null),
    assignees: [],
    locked: false,
    created_at: issue.createdAt,
    updated_at: issue.updatedAt,
    closed_at: issue.closedAt,
  };
}

export function commentJson(comment, { headers }) {
  const { repo, number } = comment.issue;
  const url = `${repo.apiUrl}/issues/comments/${comment.id}`;
  return {
    ...identity(comment.id, url),
    html_url: `${comment.issue.url}#issuecomment-${comment.id}`,
    issue_url: `${repo.apiUrl}/issues/${number}`,
    ...bodyJson(repo.github, comment.body, headers),
    ...authorJson(repo, comment.author),
    created_at: comment.createdAt,
    updated_at: comment.updatedAt,
    reactions: rollup(url, comment.reactions),
  };
}

export function eventJson(repo, { id, event, by, createdAt, details }) {
  return {
    ...identity(id, `${repo.apiUrl}/issues/events/${id}`),
    event,
    actor: userJson(repo.github, by),
    created_at: createdAt,
    ...each('commit_id commit_url performed_via_github_app', null),
    ...details,
  };
}

export function reactionJson(github, { id, content, by, createdAt }) {
  return { id, node_id: `N_${id}`, content, user: userJson(github, by), created_at: createdAt };
}

function bodyJson(github, body, { accept = '' }) {
  if (!/\.(?:full|html)\+json/.test(accept)) return { body };
  return { ...(accept.includes('.full') && { body }), body_html: github.attachments.html(body ?? '') };
}

function rollup(url, reactions) {
  const counts = REACTIONS.map((name) => [name, reactions.filter(({ content }) => content === name).length]);
  return { url: `${url}/reactions`, total_count: reactions.length, ...Object.fromEntries(counts) };
}
