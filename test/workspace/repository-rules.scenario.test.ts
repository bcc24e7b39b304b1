// Hooks, signatures and sign-off bind ccloop as they bind the agent.
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { needs } from '../support/needs.ts';
import { scenario } from '../support/scenario.ts';

const REFUSES_TODO = 'if git grep -q --cached TODO -- "*.txt"; then echo "no TODO, please"; exit 1; fi';

function addHook(app, path, script) {
  app.write(path, `#!/bin/sh\n${script}\n`);
  chmodSync(join(app.workdir, path), 0o755);
}

test('a hook’s refusal stands, and goes back to the agent with its files', async () => {
  const world = await scenario();
  const app = world.instance({
    script: [
      { nth: 1, steps: [{ write: 'a.txt', content: 'TODO\nwork\n' }, { final: 'The hook beat me.' }] },
      { nth: 2, steps: [{ shell: 'grep -v TODO a.txt > b.txt; rm a.txt' }] },
      { steps: [{ commit: 'CHANGES' }] },
    ],
  });
  addHook(app, '.git/hooks/pre-commit', REFUSES_TODO);
  addHook(
    app,
    '.git/hooks/pre-push',
    'read _ sha to _; git diff --quiet main $sha || git show $sha:CHANGES || { echo "$1 $to needs CHANGES"; exit 1; }',
  );
  const issue = app.queue();

  await app.tick();
  expect(issue.lastComment.body).toMatch(/hook refused[\s\S]*no TODO, please[\s\S]*The hook beat me/);
  await app.pass();
  expect([issue.state, app.repo.branches]).toEqual(['ai-paused', ['main']]);
  await app.pass();

  const [, second, third] = app.agent.calls();
  expect(second.prompt).toContain('no TODO, please');
  expect(third.prompt).toContain('origin refs/heads/ai/issue-1 needs CHANGES');
  expect([issue.state, app.repo.file('ai/issue-1', 'b.txt')]).toEqual(['ai-review', 'work\n']);
});

test('a formatter’s changes are committed, and a pre-push hook that refuses the base too costs one run', async () => {
  const world = await scenario();
  const app = world.instance({ script: [{ steps: [{ write: 'a.txt', content: 'ugly\n' }] }] });
  addHook(app, '.git/hooks/pre-commit', 'grep -q neat a.txt || { echo neat > a.txt; exit 1; }');
  addHook(app, '.git/hooks/pre-push', 'cat a.txt; echo no database; false');
  const issue = app.queue();
  await app.pass();
  expect([issue.state, app.repo.branches]).toEqual(['ai-stuck', ['main']]);
  expect(issue.lastComment.body).toMatch(/refused the commits, and main too[\s\S]*neat\nno database/);
  expect(readFileSync(join(app.stateDir, 'workspaces/1/a.txt'), 'utf8')).toBe('neat\n');
});

test.each([
  ['the user’s clone', ''],
  [
    'the agent, by installing the packages',
    'mkdir .hooks/_; cp .hooks/check .hooks/_/pre-commit; chmod +x .hooks/_/*; git config core.hooksPath .hooks/_',
  ],
])('the project’s hooks count when they were turned on by %s', async (_, install) => {
  const world = await scenario();
  const app = world.instance({
    files: { '.hooks/check': `#!/bin/sh\n${REFUSES_TODO}\n`, '.gitignore': '.hooks/_\n' },
    script: [{ steps: [{ shell: `echo TODO > a.txt; ${install}` }] }],
  });
  if (!install) {
    addHook(app, '.hooks/_/pre-commit', REFUSES_TODO);
    app.git('config', 'core.hooksPath', '.hooks/_');
  }
  const issue = app.queue();
  await app.pass();
  expect(issue.lastComment.body).toContain('no TODO, please');
  expect(app.repo.branches).toEqual(['main']);
});

test.each([
  ['joins the agent’s last commit', [{ shell: 'echo a > a.txt; git add .; git commit -qsm "feat: a"' }], 'feat: a'],
  ['gets a commit under the title', [], 'Fix the login'],
])('an edit that is left %s, with a sign-off and with checks', async (_, steps, subject) => {
  const world = await scenario();
  const app = world.instance({
    script: [{ steps: [...steps, { write: 'README.md' }] }],
    policy: { COMMIT_GUIDANCE: 'Sign off every commit.' },
  });
  addHook(app, '.git/hooks/commit-msg', 'grep -q ^Signed-off-by: "$1"');
  app.queue({ title: 'Fix the login [skip ci]' });
  await app.pass();
  expect(app.repo.git('log', '--format=%B', 'main..ai/issue-1').trim()).toMatch(
    new RegExp(`^${subject}\n\nSigned-off-by: .*$`),
  );
  expect(app.repo.file('ai/issue-1', 'README.md')).toContain('call 1');
});

test('every pushed commit is signed, a sync’s too, and no task sees the key', async (context) => {
  needs(context, 'ssh-keygen');
  const world = await scenario();
  const steps = [{ commit: 'a.txt' }, { commit: 'b.txt' }, { shell: 'git config -l > README.md' }];
  const app = world.instance({ script: [{ steps }] });
  const [key, signers] = [join(world.root, 'made-up-key'), join(world.root, 'signers')];
  for (const pair of ['commit.gpgSign true', 'gpg.format ssh', `user.signingKey ${key}`])
    app.git('config', ...pair.split(' '));
  const signatures = () =>
    app.repo.git('-c', `gpg.ssh.allowedSignersFile=${signers}`, 'log', '--format=%G?', 'main..ai/issue-1');
  app.queue();
  expect((await app.tick()).stdout).toContain('started 0 runs: git signs your commits, and cannot now');

  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  writeFileSync(signers, `* ${readFileSync(`${key}.pub`)}`);
  await app.pass();
  expect(signatures()).toBe('G\nG');
  expect(app.repo.file('ai/issue-1', 'README.md')).not.toContain('made-up-key');

  app.repo.commit('main', { 'c.txt': 'c' });
  app.queue({ kind: 'maintain', body: `<!-- ccloop:maintain {"pr":${app.repo.pulls[0].number}} -->` });
  await app.pass();
  expect(signatures()).toBe('G\nG\nG');
});

test.each([
  ['staged', '', 'ai-review', /Left out of the commit: `README.md`/],
  ['committed', 'git commit -qm Merge', 'ai-paused', /conflict markers[\s\S]*README.md/],
])('conflict markers that are %s are never pushed', async (_, then, state, comment) => {
  const world = await scenario();
  const edit = (text) => `echo ${text} > README.md; git commit -qam ${text}`;
  const merge = `git switch -qc side; ${edit('one')}; git switch -q -; ${edit('two')}; git merge side; git add .; ${then}`;
  const app = world.instance({ script: [{ steps: [{ shell: merge }] }] });
  const issue = app.queue();
  await app.pass();
  expect([issue.state, issue.lastComment.body]).toEqual([state, expect.stringMatching(comment)]);
  expect(app.repo.git('log', '--all', '-p')).not.toContain('<<<<<<<');
});

test('what a tool installed does not ride along with an edit, and commits that undo each other are no work', async () => {
  const world = await scenario();
  const app = world.instance({
    script: [
      { when: 'Install', steps: [{ shell: 'mkdir deps; cd deps; seq 2000 | xargs touch' }, { write: 'README.md' }] },
      { steps: [{ commit: 'a.txt' }, { shell: 'git revert --no-edit HEAD' }] },
    ],
  });
  const [installs, undoes] = [app.queue({ title: 'Install' }), app.queue()];
  await app.pass();
  await app.pass();
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md']);
  expect(installs.lastComment.body).toContain('Left out of the commit: `deps/`');
  expect([undoes.state, app.repo.pulls.length]).toEqual(['ai-stuck', 1]);
});
