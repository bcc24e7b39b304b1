import { eventJson, issueJson } from '../json/issue.ts';
import { labelJson } from '../json/repository.ts';
import { checkText, created, ok, ordered, paged, Rejection } from '../replies.ts';
import { sameName } from '../repo.ts';

export const inState = (issue, state = 'open') => state === 'all' || issue.isOpen === (state === 'open');

const labelsOf = ({ repo, labels }) => labels.map((name) => labelJson(repo, repo.findLabel(name)));

export function update(call, resource) {
  const { issue, body, by, login } = call;
  if (issue.author !== login) call.mustPush();
  checkText(resource, 'title', body.title);
  checkText(resource, 'body', body.body);
  issue.edit(body, by);
  if (body.state === 'closed') issue.close(by);
  if (body.state === 'open') issue.reopen(by);
}

export const issueRoutes = {
  'GET ~/issues': (call) => {
    const { repo, query } = call;
    const wanted = query.labels?.split(',') ?? [];
    const issues = repo.numbered.filter(
      (issue) =>
        !issue.deleted &&
        inState(issue, query.state) &&
        (!query.creator || sameName(issue.author, query.creator)) &&
        wanted.every((name) => issue.listedLabels.some((label) => sameName(label, name))),
    );
    const listed = (issue) => ({ ...issueJson(issue, call), labels: labelsOf({ repo, labels: issue.listedLabels }) });
    return paged(call, ordered(issues, query, 'desc'), listed);
  },

  'POST ~/issues': (call) => {
    const { repo, body, login } = call;
    checkText('Issue', 'title', body.title, { required: true });
    checkText('Issue', 'body', body.body);
    const labels = repo.canPush(login) ? body.labels : [];
    return created(issueJson(repo.open({ ...body, labels, by: login }), call));
  },

  'GET ~/issues/{issue_number}': (call) => ok(issueJson(call.issue, call)),

  'PATCH ~/issues/{issue_number}': (call) => {
    update(call, 'Issue');
    return ok(issueJson(call.issue, call));
  },

  'GET ~/issues/{issue_number}/labels': (call) => paged(call, labelsOf(call.issue), (label) => label),

  'POST ~/issues/{issue_number}/labels': ({ issue, body, by, mustPush }) => {
    mustPush();
    for (const name of body.labels ?? body) issue.label(name, by);
    return ok(labelsOf(issue));
  },

  'DELETE ~/issues/{issue_number}/labels/{name}': ({ issue, params, by, mustPush }) => {
    mustPush();
    if (!issue.labels.some((name) => sameName(name, params.name))) throw new Rejection(404, 'Label does not exist');
    return ok(labelsOf(issue.unlabel(params.name, by)));
  },

  'GET ~/issues/{issue_number}/events': (call) =>
    paged(call, call.issue.events, (event) => eventJson(call.repo, event)),

  'GET ~/issues/{issue_number}/dependencies/blocked_by': (call) => {
    const visible = call.issue.blockers.filter(({ repo, deleted }) => !deleted && repo.isVisibleTo(call.login));
    return paged(call, visible, (issue) => issueJson(issue, call));
  },
};
