import { each, labelJson, repoJson, userJson } from '../json/repository.ts';
import { created, found, invalid, ok, paged } from '../replies.ts';

const COARSE = { maintain: 'write', triage: 'read' };

export const accountRoutes = {
  'GET /user': ({ github, login }) =>
    ok({
      ...userJson(github, login),
      user_view_type: 'public',
      ...each('bio blog company email hireable location name', null),
      ...each('followers following public_gists public_repos', 0),
      ...each('created_at updated_at', '2020-01-01T00:00:00Z'),
    }),

  'GET /rate_limit': ({ github, login }) => {
    const { used, resetAt } = github.user(login);
    const rate = { limit: github.rateLimit, used, remaining: Math.max(0, github.rateLimit - used), reset: resetAt };
    return ok({ resources: { core: rate, search: rate }, rate });
  },

  'GET ~': ({ repo, login }) => {
    const permissions = { admin: repo.roleOf(login) === 'admin', push: repo.canPush(login), pull: true };
    const allows = (method) => repo.mergeMethods.includes(method);
    const methods = {
      allow_merge_commit: allows('merge'),
      allow_squash_merge: allows('squash'),
      allow_rebase_merge: allows('rebase'),
    };
    return ok({ ...repoJson(repo), permissions, ...(permissions.push && methods) });
  },

  'GET ~/rules/branches/{branch}': (call) => paged(call, call.repo.rules, (rule) => rule),

  'GET ~/collaborators': (call) => {
    const { github, repo, query } = call;
    call.mustPush();
    const logins = Object.keys(repo.permissions).filter((login) => query.permission !== 'push' || repo.canPush(login));
    return paged(call, logins, (login) => ({
      ...userJson(github, login),
      role_name: repo.roleOf(login),
      permissions: { pull: true, push: repo.canPush(login), admin: repo.roleOf(login) === 'admin' },
    }));
  },

  'GET ~/collaborators/{username}/permission': ({ github, repo, params, mustPush }) => {
    mustPush();
    const granted = repo.roleOf(params.username);
    const role = granted === 'none' && !repo.private ? 'read' : granted;
    const user = { ...userJson(github, params.username), role_name: role };
    return ok({ permission: COARSE[role] ?? role, role_name: role, user });
  },

  'GET ~/labels': (call) => paged(call, call.repo.labels, (label) => labelJson(call.repo, label)),

  'GET ~/labels/{name}': ({ repo, params }) => ok(labelJson(repo, found(repo.findLabel(params.name)))),

  'POST ~/labels': ({ repo, body, login }) => {
    found(repo.canPush(login));
    if (repo.findLabel(body.name)) throw invalid('Label', { field: 'name', code: 'already_exists' });
    if (body.description?.length > 100) throw invalid('Label', { field: 'description', code: 'custom' });
    if (!/^[\da-f]{6}$/i.test(body.color ?? 'ededed')) throw invalid('Label', { field: 'color', code: 'invalid' });
    return created(labelJson(repo, repo.label(body.name, body)));
  },
};
