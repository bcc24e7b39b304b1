import { beforeAll, expect, test } from 'vitest';
import { createLabels, inspectRepository } from '../../src/trackers/forge/setup.ts';
import { simulated } from '../support/github/simulated.ts';
import { scratch } from '../support/scratch.ts';
import { claimed, clientOf, deliveryOf, inAnHour, trackerOf } from './support/github.ts';
import { openApiCheck } from './support/openapi.ts';

let faultsOf: ReturnType<typeof openApiCheck>;
beforeAll(() => {
  faultsOf = openApiCheck();
});

async function setUp() {
  const github = await simulated({ keepReplies: true, maxPageSize: 3 });
  const repo = github.repo('acme/app');
  return { github, repo, newTracker: () => trackerOf(github.url, github.token, repo.fullName) };
}

async function takeToPullRequest({ github, repo, newTracker }) {
  const tracker = newTracker();
  const body = `See #1. ![](${github.attach('pixels', { private: true })})`;
  const blocker = repo.open().close();
  const issue = repo.open({ body, by: 'visitor' }).edit({ title: 'Renamed' }).label('ai-todo').blockBy(blocker);
  issue.comment('Keep it small', { by: 'dev' });
  const [task] = await tracker.list();
  expect(await tracker.blockers(task)).toEqual([]);
  expect((await tracker.context(task, scratch())).attachments).toMatchObject([{ path: expect.any(String) }]);

  const run = await claimed(tracker, task.id);
  await tracker.renew(task.id, inAnHour());
  const commit = repo.commit('ai/issue-2', { 'a.txt': 'a' });
  const pull = await tracker.deliver(task.id, deliveryOf('ai/issue-2', commit));
  expect(await newTracker().deliver(task.id, deliveryOf('ai/issue-2', commit))).toEqual(pull);
  await expect(tracker.deliver(task.id, deliveryOf('missing', commit))).rejects.toThrow();
  await run.finish({ pull, commit, branch: 'ai/issue-2' });
  return task.id;
}

async function giveFeedback({ repo, newTracker }, id) {
  const [pull] = repo.pulls;
  pull.review('Rename it', { state: 'CHANGES_REQUESTED' });
  pull.inline('And here', { replyTo: pull.inline('Here', { path: 'a.txt' }) });
  pull
    .setCheck('unit', 'failure', { log: '1 failed', annotations: [{ message: 'Exit code 1' }] })
    .setCheck('e2e', 'queued')
    .setStatus('deploy', 'success');
  for (const readable of [true, false]) {
    repo.checksReadable = readable;
    const tracker = newTracker();
    expect((await tracker.history(await tracker.read(id))).pull.checks).toBe('failing');
    expect((await tracker.context(await tracker.read(id), scratch())).failedJobs).toMatchObject([{ log: '1 failed' }]);
  }
  const tracker = newTracker();
  const run = await claimed(tracker, id);
  const answered = (await tracker.history(await tracker.read(id))).comments.map((comment) => comment.id);
  await tracker.deliver(id, deliveryOf('ai/issue-2', repo.commit('ai/issue-2', { 'b.txt': 'b' })));
  await run.finish({ answer: 'Renamed.', answered });
  expect(await tracker.pulls.methods('main')).toEqual(['merge', 'squash', 'rebase']);
  await tracker.pulls.retarget(id, pull.number, 'main');
  await tracker.pulls.merge(id, pull.number, pull.commit, 'squash');
  await newTracker().list();
  expect((await newTracker().pull(pull.number)).state).toBe('merged');
}

async function confirmFollowUp({ repo, newTracker }) {
  const tracker = newTracker();
  const { id } = await tracker.create({ op: 'new', title: 'Why?', body: 'Find out.', kind: 'investigate' });
  const followUps = [{ title: 'Fix it', kind: 'code', body: '' }];
  await (await claimed(tracker, id)).finish({ report: '## Suggested follow-up issues\n- [ ] 1. Fix it', followUps });
  repo.issue(Number(id)).lastComment.tick(1).react('rocket');
  const later = newTracker();
  expect((await later.history(await later.read(id))).proposal.approved).toEqual([1]);
}

test("what the tracker asks and the simulator answers fits GitHub's description", async () => {
  const world = await setUp();
  const client = clientOf(world.github.url, world.github.token);
  await createLabels(client, 'acme/app');
  await inspectRepository(client, 'acme/app');
  await giveFeedback(world, await takeToPullRequest(world));
  await confirmFollowUp(world);

  // The description covers neither GraphQL nor uploads.
  const rest = world.github.requests.filter(({ path }) => !/^\/(?:graphql|user-attachments)/.test(path));
  expect([...new Set(rest.flatMap(faultsOf))]).toEqual([]);
  const routes = new Set(rest.map(({ route }) => route.replace('/repos/{owner}/{repo}', '~').replace(/\{\w+\}/g, '*')));
  expect([...routes].sort()).toEqual([
    'DELETE ~/issues/*/labels/*',
    'GET /user',
    'GET ~',
    'GET ~/actions/jobs/*/logs',
    'GET ~/actions/runs',
    'GET ~/actions/runs/*/jobs',
    'GET ~/check-runs/*/annotations',
    'GET ~/collaborators/*/permission',
    'GET ~/commits/*/check-runs',
    'GET ~/commits/*/status',
    'GET ~/issues',
    'GET ~/issues/*',
    'GET ~/issues/*/comments',
    'GET ~/issues/*/dependencies/blocked_by',
    'GET ~/issues/*/events',
    'GET ~/issues/comments/*/reactions',
    'GET ~/labels',
    'GET ~/pulls',
    'GET ~/pulls/*',
    'GET ~/pulls/*/comments',
    'GET ~/pulls/*/merge-async/*',
    'GET ~/pulls/*/reviews',
    'GET ~/rules/branches/*',
    'PATCH ~/issues/comments/*',
    'PATCH ~/pulls/*',
    'POST ~/issues',
    'POST ~/issues/*/comments',
    'POST ~/issues/*/labels',
    'POST ~/labels',
    'POST ~/pulls',
    'POST ~/pulls/*/comments/*/replies',
    'PUT ~/pulls/*/merge-async',
  ]);
});

test('the check fails on traffic that was spoiled', async () => {
  const { github, newTracker } = await setUp();
  await newTracker().create({ op: 'new', title: 'A task', body: '', kind: 'code' });
  const [list, post] = ['GET', 'POST'].map((method) => github.requests.find((request) => request.method === method));
  expect([list, post].flatMap(faultsOf)).toEqual([]);

  const spoiled = [
    [{ ...post, body: { body: 'no title' } }, "request must have required property 'title'"],
    [{ ...post, reply: { ...post.reply, number: '1' } }, 'reply 201/number must be integer'],
    [{ ...post, reply: { ...post.reply, created_at: 'today' } }, 'must match format "date-time"'],
    [{ ...post, status: 202 }, 'reply 202 is not described'],
    [{ ...list, query: { sort: 'oldest' } }, '?sort must be equal to one of the allowed values'],
    [{ ...list, query: { label: 'ai-todo' } }, '?label is not described'],
    [{ method: 'GET', path: '/tickets' }, 'GET /tickets is not described'],
  ];
  for (const [request, fault] of spoiled) expect(faultsOf(request).join()).toContain(fault);
});
