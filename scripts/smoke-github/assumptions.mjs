import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { nextPage } from './api.mjs';
import { issueToPull } from './journey.mjs';
import { SPARE_LABEL } from './repository.mjs';

export const [HELD, DID_NOT_HOLD, UNCHECKED] = ['held', 'did not hold', 'could not be checked'];
export const unchecked = (detail) => ({ verdict: UNCHECKED, detail });
const heldIf = (truth, detail) => ({ verdict: truth ? HELD : DID_NOT_HOLD, detail });

const LONGEST_LAG_MS = 5000;
/** The request by which ccloop notices every change. */
const RECENT = 'GET ~/issues?state=all&sort=updated&direction=desc&per_page=100';
const EDITS = `query ($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) { createdAt userContentEdits(first: 100) { nodes { editedAt editor { login } } } }
  }
}`;

/** In the order of trying: the first makes the issue and the pull request. One that throws could not be checked. */
export const ASSUMPTIONS = {
  'A labelled issue becomes one pull request': (trial) =>
    issueToPull(trial).then(
      () => heldIf(true, trial.pull.html_url),
      (error) => heldIf(false, error.message),
    ),

  'New comments are listed within five seconds, the earlier ones first': onIssue(async (trial) => {
    const path = `~/issues/${trial.issue}/comments`;
    const first = await trial.api.data(`POST ${path}`, { body: 'First.' });
    const second = await trial.api.data(`POST ${path}`, { body: 'Second.' });
    let ids;
    const shown = await soon(trial, async () => {
      ids = (await trial.api.all(`${path}?per_page=100`)).map(({ id }) => id);
      return ids.includes(second.id);
    });
    const inOrder = first.id < second.id && ids.includes(first.id);
    return shown.verdict === HELD && !inOrder ? heldIf(false, 'the later came first') : shown;
  }),

  'A comment changes the listed updated_at within five seconds': onIssue((trial) =>
    touches(trial, trial.issue, `POST ~/issues/${trial.issue}/comments`, { body: 'Third.' }),
  ),

  'So does a label, which is created if it is new': onIssue((trial) =>
    touches(trial, trial.issue, `POST ~/issues/${trial.issue}/labels`, { labels: [SPARE_LABEL] }, ({ labels }) =>
      labels.some(({ name }) => name === SPARE_LABEL),
    ),
  ),

  'So does a review, on its pull request': onPull((trial) => {
    const { number } = trial.pull;
    return touches(trial, number, `POST ~/pulls/${number}/reviews`, { event: 'COMMENT', body: 'A review.' });
  }),

  'An unchanged list of issues answers 304 to its ETag': async (trial) =>
    soon(trial, async () => {
      const etag = (await trial.api.must(RECENT)).headers.get('etag');
      return etag && (await trial.api.ask(RECENT, undefined, { 'if-none-match': etag })).status === 304;
    }),

  'A list links to its next page, on the same host': onPull(async ({ api, apiUrl }) => {
    const first = await api.must('GET ~/issues?state=all&per_page=1');
    const next = nextPage(first);
    if (!next?.startsWith(`${new URL(apiUrl).origin}/`)) return heldIf(false, `it links to ${next ?? 'nothing'}`);
    const [item] = await api.data(`GET ${next}`);
    return heldIf(item && item.number !== first.data[0].number);
  }),

  'A label that differs only in case is refused with 422': onIssue(async ({ api }) => {
    const { status, said } = await api.ask('POST ~/labels', { name: 'AI-TODO', color: 'ededed' });
    return heldIf(status === 422, said);
  }),

  'A comment of 64,000 Chinese characters and a title of 256 are taken': onIssue(async ({ api, issue }) => {
    const replies = [
      await api.ask(`POST ~/issues/${issue}/comments`, { body: '长'.repeat(64_000) }),
      await api.ask(`PATCH ~/issues/${issue}`, { title: 'ccloop smoke test '.padEnd(256, '长') }),
    ];
    const refused = replies.find(({ ok }) => !ok);
    return refused && refused.status !== 422 ? unchecked(refused.said) : heldIf(!refused, refused?.said);
  }),

  'A second pull request from a branch is refused with 422, "already exists"': onPull(async ({ api, pull }) => {
    const { status, said } = await api.ask('POST ~/pulls', { title: 'Two', head: pull.head.ref, base: pull.base.ref });
    return heldIf(status === 422 && /already exists/i.test(said), said);
  }),

  'The token may ask who has write access': onPull(async ({ api, pull }) => {
    const { data, said } = await api.ask(`GET ~/collaborators/${encodeURIComponent(pull.user.login)}/permission`);
    if (pull.user.type === 'Bot') return unchecked("the token is an app's, which is no collaborator");
    return heldIf(['admin', 'write'].includes(data?.permission), data?.permission ?? said);
  }),

  'GraphQL tells who edited a body': onIssue(async ({ api, repo, issue }) => {
    await api.must(`PATCH ~/issues/${issue}`, { body: 'A trial of ccloop, edited.' });
    const [owner, name] = repo.split('/');
    const question = { query: EDITS, variables: { owner, name, number: issue } };
    const { data, said } = await api.ask(`POST ${api.graphqlUrl}`, question);
    const [{ editedAt, editor } = {}] = data?.data?.repository?.issue?.userContentEdits?.nodes ?? [];
    return heldIf(editedAt && editor?.login, editor?.login ?? said);
  }),

  'Commit statuses are readable': onPull(async ({ api, pull }) => {
    const { ok, said } = await api.ask(`GET ~/commits/${pull.head.sha}/status`);
    return heldIf(ok, said);
  }),

  'Workflow runs are readable where check runs are not': onPull(async ({ api, pull: { head } }) => {
    if ((await api.ask(`GET ~/commits/${head.sha}/check-runs`)).ok) return unchecked('this token reads check runs');
    const { ok, said } = await api.ask(`GET ~/actions/runs?head_sha=${head.sha}`);
    return heldIf(ok, said);
  }),

  'Attachments of a private repository can be downloaded': onPull(async ({ repository, attachment, dir }) => {
    if (!repository.private) return unchecked('the repository is public');
    if (!attachment) return unchecked('the API cannot upload one; give --attachment');
    const prompt = readFileSync(join(dir, 'output/prompt'), 'utf8');
    const missing = attachment.filter((url) => !prompt.includes(`${url} is saved as`));
    return heldIf(missing.length === 0, missing.join(', '));
  }),

  'Labels and edits do not count as new content': async () => unchecked('GitHub shows that limit only by refusing'),

  'A renamed repository redirects reads and writes': async () => unchecked('this script renames nothing'),
};

function onIssue(check) {
  return async (trial) => (trial.issue ? check(trial) : unchecked('there is no issue'));
}

function onPull(check) {
  return async (trial) => (trial.pull ? check(trial) : unchecked('there is no pull request'));
}

async function touches(trial, number, request, body, isAsWritten = () => true) {
  const { api, signal } = trial;
  // Timestamps have whole seconds.
  await sleep(1100, undefined, { signal });
  const before = (await api.data(`GET ~/issues/${number}`)).updated_at;
  await api.must(request, body);
  return soon(trial, async () => {
    const listed = (await api.data(RECENT)).find((item) => item.number === number);
    return listed?.updated_at > before && isAsWritten(listed);
  });
}

async function soon({ signal }, isSo) {
  for (const start = Date.now(); ; await sleep(500, undefined, { signal })) {
    const waited = Date.now() - start;
    if (await isSo()) return heldIf(true, `after ${(waited / 1000).toFixed(1)} s`);
    if (waited > LONGEST_LAG_MS) return heldIf(false, 'not within five seconds');
  }
}
