import { ok } from '../replies.ts';

/** One question only: who edited an issue's body, and when. */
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
    if (!issue || issue.isPull || issue.deleted) {
      const errors = [{ type: 'NOT_FOUND', message: 'Could not resolve to an Issue.' }];
      return ok({ data: { repository: repo ? { issue: null } : null }, errors });
    }
    const { edits, author, createdAt } = issue;
    const versions = edits.length > 0 ? [...edits, { by: author, at: createdAt }] : [];
    const nodes = versions.map(({ at, by }) => ({ editedAt: at, editor: { login: by } }));
    return ok({ data: { repository: { issue: { createdAt, userContentEdits: { nodes } } } } });
  },
};
