import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';

const SCRIPT = join(import.meta.dirname, '../../scripts/smoke-github.mjs');

async function scratchRepository() {
  const { github, env, home } = await scenario();
  const repo = github.repo('me/scratch', { private: true, labels: ['bug', 'ai-stuck'] });
  // ccloop itself neither reviews nor deletes labels, so the simulator has no routes for these two.
  const route = (pattern, act) => {
    github.before(pattern, act);
    github.fail(pattern, { status: 200, body: {} }, { times: Infinity });
  };
  route('POST /reviews', ({ body }) => repo.pulls[0].review(body.body, { by: 'bot' }));
  route(/^DELETE \/repos\/me\/scratch\/labels\//, ({ path }) => {
    repo.labels = repo.labels.filter(({ name }) => !path.endsWith(`/${encodeURIComponent(name)}`));
  });
  const where = ['me/scratch', '--api-url', github.url, '--clone-url', repo.gitDir];
  const options = { cwd: home, env: { ...env, GH_TOKEN: github.token }, extendEnv: false, reject: false, input: '' };
  return { github, repo, smoke: (...args) => execa(process.execPath, [SCRIPT, ...where, ...args], options) };
}

function expectCleanedUp(repo) {
  expect(repo.numbered.map(({ isOpen }) => isOpen)).toEqual([false, false]);
  expect(repo.branches).toEqual(['main']);
  expect(repo.labels.map(({ name }) => name)).toEqual(['bug', 'ai-stuck']);
}

const linesOf = (stdout, verdict) => stdout.split('\n').filter((line) => line.startsWith(verdict));

test('it takes an issue to a pull request, finds that the assumptions hold, and cleans up', async () => {
  const { github, repo, smoke } = await scratchRepository();
  repo.checksReadable = false;
  const { stdout, exitCode } = await smoke('--yes', '--attachment', github.attach('A log.', { private: true }));
  expect(stdout).toContain('15 held, 0 did not hold, 2 could not be checked.\nCleaned up.');
  expect(exitCode).toBe(0);
  expectCleanedUp(repo);
});

test('it names the assumptions that do not hold, and still cleans up', async () => {
  const { github, repo, smoke } = await scratchRepository();
  github.fail('POST /graphql', 404, { times: Infinity });
  const { stdout, exitCode } = await smoke('--yes', '--attachment', `${github.url}/user-attachments/files/1/gone.pdf`);
  expect(linesOf(stdout, 'did not hold')).toEqual([
    expect.stringMatching(/GraphQL.*404/),
    expect.stringMatching(/Attachments.*gone\.pdf/),
  ]);
  expect(exitCode).toBe(1);
  expectCleanedUp(repo);
});

test('it writes nothing without consent, or where there are real tasks', async () => {
  const { github, repo, smoke } = await scratchRepository();
  expect(await smoke()).toMatchObject({ exitCode: 2, stdout: expect.stringContaining('open one issue') });
  expect(github.requests).toEqual([]);

  repo.open({ labels: ['ai-todo'] });
  expect(await smoke('--yes')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('#1 has a label') });
  expect(github.tally().writes).toBe(0);
});
