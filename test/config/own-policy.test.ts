import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findPolicies } from '../../src/config/own-policy.ts';
import { parseSettings } from '../../src/config/settings.ts';
import { git } from '../support/github/bare.ts';
import { scenario } from '../support/scenario.ts';
import { scratch } from '../support/scratch.ts';

const POLICY = '.ccloop-policy.env';

test.for([
  ['the project does not set it', '', 'SETUP_COMMAND=x', 'mine', /^own, line 1: your own TEST_COMMAND still applies/],
  ['the project sets another', '', 'test_command=theirs', 'theirs', /no longer applies.*project, line 1.*\/s\/\.env/],
  ['the project sets it to nothing', '', 'TEST_COMMAND=', undefined, /no longer applies/],
  ['the project sets the same', '', 'TEST_COMMAND="mine"', 'mine', /^$/],
  ['it was moved to .env', 'TEST_COMMAND=moved', 'TEST_COMMAND=theirs', 'moved', /^$/],
] as const)("a line of the user's own policy, when %s", ([, machine, project, inForce, warning]) => {
  const { settings, warnings } = parseSettings(
    '/s',
    `WORKER_ID=w\nWORKDIR=/w\nREPO=a/b\n${machine}`,
    { HOME: scratch() },
    { name: 'project', text: project },
    { name: 'own', text: 'TEST_COMMAND=mine' },
  );
  expect([settings.TEST_COMMAND, warnings.join('\n')]).toEqual([inForce, expect.stringMatching(warning)]);
});

function cloneWithOwnPolicy() {
  const [workdir, stateDir] = [scratch(), scratch()];
  const [file, saved] = [join(workdir, POLICY), join(stateDir, 'saved-policy.env')];
  const run = (...args) => git(workdir, '-c', 'user.name=A', '-c', 'user.email=a@example.com', ...args);
  const commit = () => [run('add', '--force', POLICY), run('commit', '-qm', 'Add a policy')];
  run('init', '-q', '-b', 'main');
  run('commit', '-qm', 'Start', '--allow-empty');
  writeFileSync(file, 'TEST_COMMAND=mine\n');
  const repository = { env: { PATH: process.env.PATH, HOME: stateDir }, readOnDefaultBranch: async () => undefined };
  const load = (readOnly = false) => findPolicies(repository, { workdir, stateDir, readOnly });
  const replace = (text) => [rmSync(file), writeFileSync(file, text)];
  return { workdir, file, saved, run, commit, load, replace };
}

test('the saved policy follows edits, and goes when the user deletes or commits their own', async () => {
  const { file, saved, commit, load, replace } = cloneWithOwnPolicy();
  await load(true);
  expect(existsSync(saved)).toBe(false);
  await load();
  replace('TEST_COMMAND=edited\n');
  expect((await load()).displaced).toBeUndefined();
  expect(readFileSync(saved, 'utf8')).toBe('TEST_COMMAND=edited\n');

  rmSync(file);
  expect([await load(), existsSync(saved)]).toEqual([{}, false]);

  writeFileSync(file, 'TEST_COMMAND=shared\n');
  await load();
  commit();
  expect([(await load()).displaced, existsSync(saved)]).toEqual([undefined, false]);
});

test("a visit to a branch that has a policy does not cost the user's own, even if ccloop looks while git writes", async () => {
  const { workdir, file, run, commit, load, replace } = cloneWithOwnPolicy();
  await load();
  run('switch', '-qc', 'theirs');
  writeFileSync(join(workdir, '.git/index.lock'), '');
  replace('SETUP_COMMAND=theirs\n');
  await load();
  rmSync(join(workdir, '.git/index.lock'));
  commit();
  run('switch', '-q', 'main');
  expect(existsSync(file)).toBe(false);
  expect((await load()).displaced?.text).toBe('TEST_COMMAND=mine\n');
});

test("the user's test command outlasts a colleague's policy and a pull, with no ccloop running in between", async () => {
  const world = await scenario();
  const app = await world.init();
  appendFileSync(join(app.workdir, POLICY), 'TEST_COMMAND="echo my own test; false"\nCOMMIT_GUIDANCE=mine\n');
  app.set({ MAX_ATTEMPTS: 1 });
  app.repo.commit('main', { [POLICY]: 'COMMIT_GUIDANCE=theirs\n' });
  app.git('pull', '-q');
  expect(readFileSync(join(app.workdir, POLICY), 'utf8')).toBe('COMMIT_GUIDANCE=theirs\n');

  app.queue();
  await app.tick();
  expect(JSON.stringify(app.runs)).toContain('my own test');
  const told = /your own TEST_COMMAND still applies.*your own COMMIT_GUIDANCE no longer applies/s;
  expect(app.log).toMatch(told);
  expect((await world.ccloop('status')).output).toMatch(told);
  expect((await world.ccloop('doctor')).stdout).toMatch(told);
});

test('an instance from before policies were saved keeps its own from its first tick on', async () => {
  const world = await scenario();
  const app = world.instance();
  app.write('.git/info/exclude', `/${POLICY}\n`);
  app.write(POLICY, 'TEST_COMMAND=mine\n');
  app.repo.commit('main', { [POLICY]: 'SETUP_COMMAND=true\n' });
  app.git('fetch', '-q');
  await app.pass();
  expect(app.log).toContain(`${join(app.workdir, POLICY)}, line 1: your own TEST_COMMAND still applies`);
  app.git('pull', '-q');
  await app.pass();
  expect(app.log).toContain('saved-policy.env, line 1: your own TEST_COMMAND still applies');
});
