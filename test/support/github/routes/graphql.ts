import { ok } from '../replies.ts';

/** GraphQL names an app without `[bot]`. */
const actorOf = (login) => ({
  __typename: login.endsWith('[bot]') ? 'Bot' : 'User',
  login: login.replace('[bot]', ''),
});

/** One question only: who edited the body of an issue or a pull request, and when. */
export const graphqlRoutes = {
  'POST /graphql': ({ github, login, body: { query = '', variables = {} } }) => {
    const argument = (name) => {
      const [, variable, literal] = new RegExp(`(?<![$\\w])${name}: *(?:\\$(\\w+)|"?([\\w.-]+))`).exec(query) ?? [];
      return variable ? variables[variable] : literal;
    };
    if (!query.includes('userContentEdits'))
      return ok({ errors: [{ message: 'The simulator does not know this query' }] });

    const repo = github.findRepo(`${argument('owner')}/${argument('name')}`);
    const issue = repo?.isVisibleTo(login) ? repo.issue(Number(argument('number'))) : undefined;
    const kind = query.includes('pullRequest(') ? 'pullRequest' : 'issue';
    if (!issue || issue.isPull !== (kind === 'pullRequest') || issue.deleted) {
      const errors = [{ type: 'NOT_FOUND', message: 'Could not resolve to an Issue.' }];
      return ok({ data: { repository: repo ? { [kind]: null } : null }, errors });
    }
    const { edits, author, createdAt } = issue;
    const versions = edits.length > 0 ? [...edits, { by: author, at: createdAt }] : [];
    const nodes = versions.map(({ at, by }) => ({ editedAt: at, editor: actorOf(by) }));
    return ok({ data: { repository: { [kind]: { createdAt, userContentEdits: { nodes } } } } });
  },
};
