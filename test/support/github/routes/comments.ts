import { commentJson, reactionJson } from '../json/issue.ts';
import { checkText, created, found, ok, ordered, paged } from '../replies.ts';

const allComments = (repo) => repo.numbered.flatMap(({ comments }) => comments).sort((a, b) => a.id - b.id);
const commentOf = ({ repo, params }) => found(allComments(repo).find(({ id }) => id === Number(params.comment_id)));

function list(call, comments, query) {
  const listed = comments.filter(({ listedAt }) => listedAt <= call.github.clock());
  return paged(call, ordered(listed, query, 'asc'), (comment) => commentJson(comment, call));
}

function ownComment(call) {
  const comment = commentOf(call);
  if (comment.author !== call.login) call.mustPush();
  return comment;
}

export const commentRoutes = {
  'GET ~/issues/{issue_number}/comments': (call) => list(call, call.issue.comments, { since: call.query.since }),

  'GET ~/issues/comments': (call) => list(call, allComments(call.repo), call.query),

  'POST ~/issues/{issue_number}/comments': (call) => {
    checkText('IssueComment', 'body', call.body.body, { required: true });
    return created(commentJson(call.issue.comment(call.body.body, call.by), call));
  },

  'GET ~/issues/comments/{comment_id}': (call) => ok(commentJson(commentOf(call), call)),

  'PATCH ~/issues/comments/{comment_id}': (call) => {
    checkText('IssueComment', 'body', call.body.body, { required: true });
    return ok(commentJson(ownComment(call).edit(call.body.body), call));
  },

  'DELETE ~/issues/comments/{comment_id}': (call) => {
    ownComment(call).delete();
    return { status: 204 };
  },

  'GET ~/issues/comments/{comment_id}/reactions': (call) => {
    const wanted = commentOf(call).reactions.filter(({ content }) => content === (call.query.content ?? content));
    return paged(call, wanted, (reaction) => reactionJson(call.github, reaction));
  },

  'POST ~/issues/comments/{comment_id}/reactions': (call) => {
    const comment = commentOf(call);
    const mine = () => comment.reactions.find(({ content, by }) => content === call.body.content && by === call.login);
    const reply = mine() ? ok : created;
    comment.react(call.body.content, call.by);
    return reply(reactionJson(call.github, mine()));
  },
};
