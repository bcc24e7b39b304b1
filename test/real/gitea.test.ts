// The Gitea tracker against the real server.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Budgets } from '../../src/trackers/forge/budget.ts';
import { ForgeClient } from '../../src/trackers/forge/client.ts';
import { GITEA } from '../../src/trackers/gitea/forge.ts';
import { scenario } from '../support/scenario.ts';
import { scratch } from '../support/scratch.ts';
import { standIns } from '../support/stand-ins.ts';
import { filter, holdToContract } from '../trackers/contract.ts';
import { look, move, take } from '../trackers/github/rig.ts';
import { useGitea } from './support/gitea.ts';

const gitea = useGitea();
const FILES = { 'a.txt': 'one\ntwo\n' };

async function rig(options = {}) {
  const repo = await gitea.repo(options);
  await repo.call('POST', '/labels', { name: 'ai-todo', color: '0e8a16' });
  return { repo, tracker: repo.tracker() };
}

/** Takes a new issue to review, with a pull request that adds one file. */
async function delivered(repo, tracker, base = 'main') {
  const issue = await repo.queue();
  await take(tracker, issue);
  const branch = `ai/issue-${issue.number}`;
  const commit = await repo.commit(branch, { [`${issue.number}.txt`]: 'one\ntwo\n' }, base);
  const delivery = { branch, base, commit, title: 'Do it', body: 'Done.' };
  const pull = await tracker.deliver(String(issue.number), delivery);
  await move(tracker, issue, 'delivered', 'review', { pull, branch });
  return { issue, id: String(issue.number), pull, delivery };
}

const seen = (tracker, issue, pick) =>
  expect.poll(async () => pick((await look(tracker, issue)).history), { interval: 200 });
const said = ({ comments }) => comments.map(({ text }) => text);

/** Gitea's times count whole seconds. */
const secondsAfter = (seconds, { updated_at: at }) =>
  expect.poll(Date.now).toBeGreaterThan(Date.parse(at) + seconds * 1000);

describe('Gitea as a tracker', () =>
  holdToContract(async () => {
    const repo = await gitea.repo();
    return (name) => repo.tracker(name, { filter });
  }));

test('init knows Gitea by asking origin, takes GH_TOKEN unless it is GitHub’s, and doctor says what is lacking', async () => {
  const [world, repo] = [await scenario(), await gitea.repo({ files: FILES })];
  standIns(world);
  const cwd = world.clone(repo);
  const init = (GH_TOKEN, ...args) =>
    world.ccloop('init', '--no-service', '--worker-cmd', world.agent.command, ...args, { cwd, env: { GH_TOKEN } });
  expect((await init('ghp_madeUp')).stderr).toContain('There is no Gitea token');
  expect((await init('wrong')).stderr).toMatch(/Gitea rejected the token.*GITEA_TOKEN/);
  expect((await init(gitea.tokens.bot)).stdout).toContain(`${repo.fullName} on Gitea`);
  const again = await init(gitea.tokens.bot, '--repo', repo.fullName, '--api-url', gitea.apiUrl);
  expect([again.stdout, again.stderr]).toEqual([
    expect.stringContaining('Already set up'),
    expect.not.stringContaining('ignored'),
  ]);

  const { output } = await world.ccloop('doctor', { env: { GITEA_TOKEN: gitea.tokens.bot } });
  expect(output).toMatch(/bot, from the environment.*may write to acme.*all there.*Gitea \d.*no logs of failed jobs/s);
});

test('init takes the site for --api-url, and names the scope that a token lacks', async () => {
  const [world, repo] = [await scenario(), await gitea.repo({ files: FILES })];
  standIns(world);
  const cwd = world.clone(repo);
  const args = ['--no-service', '--worker-cmd', world.agent.command, '--api-url', `${gitea.url}/`];
  const init = (env) => world.ccloop('init', ...args, { cwd, env });
  expect((await init({ GH_TOKEN: 'ghp_madeUp' })).stderr).toContain('There is no Gitea token');
  const noIssues = { GITEA_TOKEN: await gitea.token('bot', ['write:repository']) };
  expect((await init(noIssues)).stderr).toContain('Put one that also has write:issue in GITEA_TOKEN.');

  const env = { GITEA_TOKEN: await gitea.token('bot', ['write:repository', 'write:issue']) };
  expect((await init(env)).stdout).toContain(`${repo.fullName} on Gitea`);
  expect((await world.ccloop('doctor', { env })).output).toContain('a token without read:user, from the environment');
});

test('only writers are trusted, also where a team that reads can be assigned', async () => {
  await gitea.call('boss', 'POST', '/orgs', { username: 'teams' });
  const team = async (name, user, mode) => {
    const units_map = { 'repo.code': mode, 'repo.issues': 'write', 'repo.pulls': mode };
    const wanted = { name, units_map, permission: mode, includes_all_repositories: true };
    const { id } = await gitea.call('boss', 'POST', '/orgs/teams/teams', wanted);
    await gitea.call('boss', 'PUT', `/teams/${id}/members/${user}`);
  };
  const talk = async (owner) => {
    const { repo } = await rig({ owner, isPublic: true });
    const issue = await repo.queue();
    for (const user of ['boss', 'dev', 'mallory']) await repo.comment(issue, user, user);
    const trusted = async (more) => said((await look(repo.tracker('worker-a', more), issue)).history);
    return { repo, trusted };
  };
  expect(await (await talk('boss')).trusted()).toEqual(['boss', 'dev']);
  await team('writers', 'dev', 'write');
  const { repo, trusted } = await talk('teams');
  expect(await trusted()).toEqual(['boss', 'dev']);

  await team('support', 'mallory', 'read');
  expect([await trusted(), await trusted({ trustedUsers: ['dev'] })]).toEqual([[], ['dev']]);
  const client = new ForgeClient(GITEA.api, { apiUrl: gitea.apiUrl, token: gitea.tokens.bot, budgets: new Budgets() });
  expect((await GITEA.findings(client, repo.fullName)).at(-1)).toMatchObject({
    status: 'warn',
    detail: expect.stringContaining('(support)'),
  });
  await repo.call('PUT', '/collaborators/bot', { permission: 'admin' });
  expect(await trusted()).toEqual(['boss', 'dev']);

  const own = await repo.open({}, 'mallory');
  await repo.label(own, ['ai-todo'], 'mallory');
  expect((await look(repo.tracker(), own)).history.unapprovedBy).toBe('mallory');
});

test('an outsider’s edit after approval is found, even by a worker that never saw the earlier text', async () => {
  const { repo, tracker } = await rig({ isPublic: true });
  const issues = [];
  for (const title of ['Untouched', 'Edited', 'Covered', 'Renamed']) issues.push(await repo.open({ title }, 'mallory'));
  for (const issue of issues) await repo.label(issue, ['ai-todo']);
  const refused = async (as) => {
    const names = [];
    for (const issue of issues) names.push((await look(as, issue)).history.unapprovedBy);
    return names;
  };
  expect(await refused(tracker)).toEqual([undefined, undefined, undefined, undefined]);
  await secondsAfter(3, await repo.call('GET', '/issues/4'));
  for (const number of [2, 3]) await repo.call('PATCH', `/issues/${number}`, { body: 'Something else' }, 'mallory');
  await repo.comment(issues[2], 'Thanks!', 'mallory');
  await repo.call('PATCH', '/issues/4', { title: 'Something else' }, 'mallory');
  for (const as of [tracker, repo.tracker()])
    expect(await refused(as)).toEqual([undefined, 'mallory', 'mallory', 'mallory']);
});

test('an organisation’s label queues an issue and is taken off, and long lists are read whole', async () => {
  await gitea.call('boss', 'POST', '/orgs', { username: 'labels' });
  await gitea.call('boss', 'POST', '/orgs/labels/labels', { name: 'AI-Todo', color: '0e8a16' });
  const repo = await gitea.repo({ owner: 'labels' });
  const issue = await repo.open();
  for (let count = 0; count < 50; count++) await repo.comment(issue, `Comment ${count}`);
  await repo.label(issue, ['AI-Todo']);
  const tracker = repo.tracker();
  expect((await look(tracker, issue)).history.comments).toHaveLength(50);
  expect([(await take(tracker, issue)).won, await repo.state(issue)]).toEqual([true, 'ai-running']);
});

test('a branch gets one pull request, whose reviews and statuses are feedback, and which is answered there', async () => {
  const { repo, tracker } = await rig({ files: FILES });
  const { issue, id, pull, delivery } = await delivered(repo, tracker);
  expect(await repo.tracker().deliver(id, { ...delivery, title: 'Do it well' })).toEqual(pull);
  expect(await repo.all('/pulls?state=all')).toMatchObject([{ title: 'Do it well' }]);
  await expect(tracker.deliver(id, { ...delivery, branch: 'missing' })).rejects.toThrow(
    'No pull request can be opened',
  );

  const review = (user, event, body, comments = []) =>
    repo.call('POST', `/pulls/${pull.number}/reviews`, { event, body, comments }, user);
  const onLine = (body) => [{ path: `${id}.txt`, new_position: 2, body }];
  await review('dev', 'REQUEST_CHANGES', 'Add a test.', onLine('Why two?'));
  await review('dev', 'REQUEST_CHANGES', 'And docs.');
  await review('boss', 'PENDING', 'A draft.', onLine('Not sent yet.'));
  for (const state of ['success', 'failure'])
    await repo.call('POST', `/statuses/${delivery.commit}`, { context: 'unit', state, description: '1 failed' });
  await seen(tracker, issue, (history) => history.pull).toMatchObject({
    checks: 'failing',
    review: 'changes-requested',
  });
  const { comments } = (await look(tracker, issue)).history;
  expect(comments.map(({ source, location, text }) => [source, location, text].join('|')).sort()).toEqual([
    expect.stringMatching(/^checks.*unit: failure\n1 failed$/s),
    `inline|${id}.txt:2|Why two?`,
    'review||Add a test.',
    'review||And docs.',
  ]);

  await take(tracker, issue);
  await move(tracker, issue, 'answered', 'review', {
    answer: 'Two is right.',
    answered: comments.map((one) => one.id),
  });
  expect(await repo.comments(pull)).toMatchObject([{ body: expect.stringContaining('Two is right.') }]);
});

test('merging goes by the repository’s rules, only at the commit that was tried, and closes no issue that an answer names', async () => {
  const { repo, tracker } = await rig({ files: FILES });
  const { issue, id, pull, delivery } = await delivered(repo, tracker);
  await repo.call('PATCH', '', {
    has_pull_requests: true,
    allow_merge_commits: false,
    allow_rebase: false,
    allow_squash_merge: true,
  });
  expect(await tracker.pulls.methods('main')).toEqual(['squash']);
  const [named, meant] = [await repo.open(), await repo.open()];
  const asked = await repo.comment(pull, `This fixes #${meant.number}. And the other one?`);
  await seen(tracker, issue, said).toHaveLength(1);
  await take(tracker, issue);
  const answer = `Nothing here fixes #${named.number}.`;
  await move(tracker, issue, 'answered', 'review', { answer, answered: [`comment:${asked.id}`] });
  expect(await repo.comments(pull)).toHaveLength(2);

  const merge = (commit) => tracker.pulls.merge(id, pull.number, commit, 'squash');
  const head = await repo.commit(delivery.branch, { 'later.txt': 'later' });
  await expect(merge(delivery.commit)).rejects.toThrow('Gitea refused: head out of date');
  await repo.call('POST', '/branch_protections', { rule_name: 'main', required_approvals: 1 });
  await expect(merge(head)).rejects.toThrow(/Gitea refused.*approvals/);
  await repo.call('POST', `/pulls/${pull.number}/reviews`, { event: 'APPROVED' }, 'dev');
  expect([await merge(head), await merge(head), await repo.state(issue)]).toEqual(['merged', 'merged', 'closed']);
  expect([await repo.state(named), await repo.state(meant)]).toEqual(['', 'closed']);
  await repo.call('DELETE', `/branches/${delivery.branch}`);
  expect(await tracker.pull(pull.number)).toMatchObject({ state: 'merged', branch: delivery.branch, fromFork: false });
});

test('a dependency blocks until it is closed, and a private repository’s attachments are fetched', async () => {
  const { repo, tracker } = await rig();
  const [first, issue] = [await repo.open(), await repo.queue()];
  await repo.call('POST', '/issues/2/dependencies', { owner: 'acme', repo: repo.name, index: 1 });
  const blockers = async () => tracker.blockers((await look(tracker, issue)).task);
  expect(await blockers()).toEqual(['Issue #1 is still open.']);
  await repo.call('PATCH', '/issues/1', { state: 'closed' });
  expect(await blockers()).toEqual([]);

  const upload = ({ number }, text) => {
    const form = new FormData();
    form.append('attachment', new Blob([text]), 'notes.txt');
    return repo.call('POST', `/issues/${number}/assets`, form);
  };
  const [whole, relative] = [
    await upload(first, 'whole'),
    await upload(first, 'relative'),
    await upload(issue, 'attached'),
  ];
  await repo.comment(issue, `See ${whole.browser_download_url} and ![it](/attachments/${relative.uuid}), as in #1.`);
  const { attachments, references } = await tracker.context((await look(tracker, issue)).task, scratch());
  expect(attachments.map(({ path, failure }) => failure ?? readFileSync(path, 'utf8'))).toEqual([
    'attached',
    'whole',
    'relative',
  ]);
  expect(references).toMatchObject([{ ref: '#1', state: 'closed' }]);
});

test('the pull request of a deleted issue is not merged', async () => {
  const [world, repo] = [await scenario(), await gitea.repo({ files: FILES })];
  const app = world.instance({ repo, settings: repo.settings, script: [{ steps: [{ commit: 'done.txt' }] }] });
  await repo.call('POST', '/labels', { name: 'ai-todo', color: '0e8a16' });
  const issue = await repo.queue();
  await app.tick();
  await app.tick();
  const [pull] = await repo.call('GET', '/pulls');

  await repo.call('DELETE', `/issues/${issue.number}`);
  await world.ccloop('merge', '--all', '--yes');

  expect(await repo.call('GET', `/pulls/${pull.number}`)).toMatchObject({ state: 'open', merged: false });
});
