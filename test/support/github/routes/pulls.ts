import { inlineJson, listedPullJson, pullJson, reviewJson } from '../json/pull.ts';
import { checkText, created, found, invalid, ok, ordered, paged } from '../replies.ts';
import { inState, update } from './issues.ts';

const refused = (message) => invalid('PullRequest', { code: 'custom', message });

function open(call) {
  const { github, repo, body, login } = call;
  if (!body.head) throw invalid('PullRequest', { field: 'head', code: 'missing_field' });
  const [branch, owner = repo.owner] = body.head.split(':').reverse();
  const from = github.findRepo(`${owner}/${repo.name}`);
  checkText('Issue', 'title', body.title, { required: true });
  checkText('Issue', 'body', body.body);
  if (!repo.head(body.base)) throw invalid('PullRequest', { field: 'base', code: 'invalid' });
  if (!from?.head(branch)) throw invalid('PullRequest', { field: 'head', code: 'invalid' });
  if (from === repo) call.mustPush();
  if (
    repo.pulls.some((pull) => pull.isOpen && pull.from === from && pull.branch === branch && pull.base === body.base)
  ) {
    throw refused(`A pull request already exists for ${owner}:${branch}.`);
  }
  if (from === repo && repo.log(branch, body.base).length === 0) {
    throw refused(`No commits between ${body.base} and ${branch}`);
  }
  if (body.draft && !repo.draftsAllowed) throw refused('Draft pull requests are not supported in this repository.');
  return created(pullJson(repo.openPull({ ...body, branch, from, by: login }), call));
}

/** GitHub ignores a `head` that names no owner. */
function hasHead({ from, branch }, head = '') {
  const [owner, wanted] = head.split(':');
  return wanted === undefined || (owner.toLowerCase() === from.owner.toLowerCase() && wanted === branch);
}

export const pullRoutes = {
  'POST ~/pulls': open,

  'GET ~/pulls': (call) => {
    const { state, head, base, sort, direction } = call.query;
    const pulls = call.repo.pulls.filter(
      (pull) => inState(pull, state) && hasHead(pull, head) && pull.base === (base ?? pull.base),
    );
    return paged(call, ordered(pulls, { sort, direction }, 'desc'), (pull) => listedPullJson(pull, call));
  },

  'GET ~/pulls/{pull_number}': (call) => ok(pullJson(call.issue, call)),

  'PATCH ~/pulls/{pull_number}': (call) => {
    const { issue: pull, body, repo, by } = call;
    update(call, 'PullRequest');
    if (body.base && !pull.isOpen) throw refused('Cannot change the base branch of a closed pull request.');
    if (body.base && !repo.head(body.base)) throw refused(`Proposed base branch '${body.base}' was not found`);
    if (body.base && body.base !== pull.base) pull.retarget(body.base, by);
    return ok(pullJson(call.issue, call));
  },

  'GET ~/pulls/{pull_number}/reviews': (call) =>
    paged(call, call.issue.reviews, (review) => reviewJson(call.issue, review)),

  'GET ~/pulls/{pull_number}/comments': (call) => {
    const listed = call.issue.inlineComments.filter(({ listedAt }) => listedAt <= call.github.clock());
    return paged(call, ordered(listed, call.query, 'asc'), (comment) => inlineJson(comment, call));
  },

  'POST ~/pulls/{pull_number}/comments/{comment_id}/replies': (call) => {
    const { issue: pull, body, params, login } = call;
    const replyTo = found(pull.inlineComments.find(({ id }) => id === Number(params.comment_id)));
    if (replyTo.replyTo) throw invalid('PullRequestReviewComment', { field: 'in_reply_to', code: 'invalid' });
    checkText('PullRequestReviewComment', 'body', body.body, { required: true });
    return created(inlineJson(pull.inline(body.body, { by: login, replyTo }), call));
  },
};
