// What GitHub's OpenAPI description requires of users, repositories and labels.

/** `{name_url: base/name}` for each of the names. */
export function urls(base, names) {
  return Object.fromEntries(names.split(/\s+/).map((name) => [`${name}_url`, `${base}/${name}`]));
}

export function each(names, value) {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));
}

export function identity(id, url) {
  return { id, node_id: `N_${id}`, url };
}

export function userJson(github, name) {
  const { login, id } = github.user(name);
  const url = `${github.url}/users/${encodeURIComponent(login)}`;
  return {
    login,
    ...identity(id, url),
    ...urls(
      url,
      'avatar events followers following gists html organizations received_events repos starred subscriptions',
    ),
    gravatar_id: '',
    type: login.endsWith('[bot]') ? 'Bot' : 'User',
    site_admin: false,
  };
}

const REPOSITORY_URLS = `archive assignees blobs branches collaborators comments commits compare contents contributors
  deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues keys labels
  languages merges milestones notifications pulls releases stargazers statuses subscribers subscription tags teams trees
  git ssh svn`;
const REPOSITORY_COUNTS = `forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count
  network_count subscribers_count`;

export function repoJson(repo) {
  return {
    ...identity(repo.id, repo.apiUrl),
    name: repo.name,
    full_name: repo.fullName,
    owner: userJson(repo.github, repo.owner),
    private: repo.private,
    fork: Boolean(repo.parent),
    default_branch: repo.defaultBranch,
    html_url: repo.url,
    clone_url: `${repo.url}.git`,
    has_issues: true,
    ...urls(repo.apiUrl, REPOSITORY_URLS),
    ...each(REPOSITORY_COUNTS, 0),
    ...each('description homepage language mirror_url license', null),
    ...each('has_projects has_wiki has_pages has_discussions has_downloads archived disabled', false),
    ...each('created_at updated_at pushed_at', repo.createdAt),
  };
}

export function labelJson(repo, { id, name, color, description }) {
  const url = `${repo.apiUrl}/labels/${encodeURIComponent(name)}`;
  return { ...identity(id, url), name, color, description, default: false, archived_at: null, archived_by: null };
}

/** As on GitHub, COLLABORATOR says nothing of write access. */
export function authorJson(repo, login) {
  return {
    user: userJson(repo.github, login),
    author_association: repo.roleOf(login) === 'none' ? 'NONE' : 'COLLABORATOR',
  };
}
