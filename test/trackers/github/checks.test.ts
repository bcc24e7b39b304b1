import { expect, test } from 'vitest';
import { deliver, look, rig } from './rig.ts';

async function inReview(github = {}) {
  const world = await rig({ lagMs: 20, github });
  const issue = world.queue();
  const pull = await deliver(world.tracker, issue);
  const checks = async () => (await look(world.tracker, issue)).history.pull.checks;
  const failedJobs = async () => {
    await expect.poll(checks).toBe('failing');
    return (await world.tracker.context((await look(world.tracker, issue)).task, world.dir)).failedJobs;
  };
  return { ...world, pull, checks, failedJobs };
}

test.for([
  ['passed later', 'failure', 'success', {}, 'passing'],
  ['runs again', 'failure', 'queued', {}, 'pending'],
  ['failed later', 'success', 'failure', {}, 'failing'],
  ['passed in another workflow', 'failure', 'success', { workflow: 'docs' }, 'failing'],
  ['passed in another app', 'failure', 'success', { app: 'circleci' }, 'failing'],
])('the newest run counts, of a check that %s', async ([, first, second, where, expected]) => {
  for (const checksReadable of [true, false]) {
    const { repo, pull, checks } = await inReview();
    repo.checksReadable = checksReadable;
    pull.setCheck('build', first).setCheck('build', second, { ...where, newSuite: true });

    await expect.poll(checks).not.toBe('none');
    expect(await checks()).toBe(expected);
  }
});

test.for([false, true])('a job’s log is read up to its last error, with no token (other host: %s)', async (other) => {
  const { github, pull, failedJobs } = await inReview({ foreignStorage: other });
  const log = `${'installing\n'.repeat(100_000)}\x1b[31mexpected 3\x1b[0m\n##[error]Exit code 1\nPost job cleanup.`;
  const annotations = [
    { level: 'warning', message: 'Node 16 is old' },
    { path: 'a.ts', line: 7, message: 'Not a number' },
  ];
  pull.setCheck('build (20.x)', 'failure', { log, annotations }).setCheck('lint', 'success', { log: 'Fine' });

  const [job, ...others] = await failedJobs();

  expect([job.name, others]).toEqual(['build (20.x)', []]);
  expect(job.annotations).toMatch(/^a.ts:7: failure: Not a number\n.*Node 16/);
  expect(job.log.slice(-50)).toMatch(/\ninstalling\nexpected 3\n##\[error\]Exit code 1$/);
  expect(job.log.length).toBeLessThan(500_000);
  expect(github.attachments.storageRequests).toMatchObject([{ authorization: undefined }]);
});

test.for([
  ['check runs', { checksReadable: false }, { annotations: /could not be read/, log: /^1 failed$/ }],
  ['Actions', { actionsReadable: false }, { annotations: /Exit code 1/, log: /could not be read.*403/ }],
])('a token that cannot read %s gets the rest', async ([, refusals, expected]) => {
  const { repo, pull, failedJobs } = await inReview();
  Object.assign(repo, refusals);
  pull.setCheck('unit', 'failure', { log: '1 failed', annotations: [{ message: 'Exit code 1' }] });

  const [{ annotations, log }] = await failedJobs();

  expect(annotations).toMatch(expected.annotations);
  expect(log).toMatch(expected.log);
});
