import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { Git } from '../../src/workspace/git.ts';
import { BRANCH, commit, project, write } from './project.ts';

/** Task 7 has been delivered with one commit, `b`. */
async function delivered(options) {
  const world = project(options);
  const { dir } = await world.begin();
  world.sh(dir, commit('b'));
  await world.deliver();
  const log = (where = dir, ref = 'HEAD') =>
    world.sh(where, `git log --reverse --format=%s ${ref}`).split('\n').slice(1);
  return { ...world, dir, log };
}

describe('a follow-up', () => {
  test('starts from the remote head, even a rewritten one', async () => {
    const { colleague, begin, log } = await delivered();
    colleague(BRANCH, `git reset -q --hard HEAD~; ${commit('rewritten')}`);
    await begin();
    expect(log()).toEqual(['rewritten']);
  });

  test("never forces, and puts its unpushed commits on top of a colleague's", async () => {
    const { colleague, begin, deliver, sh, dir, origin, log } = await delivered();
    await begin();
    sh(dir, commit('ours'));
    colleague(BRANCH, commit('theirs'));
    expect(await deliver()).toEqual({ pushed: false, refusal: expect.stringContaining('[rejected]') });
    await begin();
    await deliver();
    expect(log(origin, BRANCH)).toEqual(['b', 'theirs', 'ours']);
  });

  test('backs up unpushed commits that conflict with the remote', async () => {
    const { collect, colleague, begin, sh, dir } = await delivered();
    await begin();
    sh(dir, commit('b', 'ours'));
    await collect();
    colleague(BRANCH, commit('b', 'theirs'));
    expect((await begin()).backup.files).toEqual(['b']);
    expect(sh(dir, 'cat b; git status -sb')).toBe(`theirs\n## ${BRANCH}`);
  });

  test('goes on while the user has the branch checked out, and leaves their checkout as it is', async () => {
    const { begin, deliver, sh, dir, workdir, origin, log } = await delivered();
    sh(workdir, `git switch -q ${BRANCH}; ${commit('mine')}`);
    await begin();
    sh(dir, commit('c'));
    await deliver();
    expect(log(origin, BRANCH)).toEqual(['b', 'c']);
    expect([log(workdir), sh(workdir, 'git status --porcelain')]).toEqual([['b', 'mine'], '']);
  });

  test('on a board waits while the user has the branch checked out, and pushes nothing', async () => {
    const { workspace, sh, workdir, origin, log } = await delivered({ remote: undefined });
    expect([log(workdir, BRANCH), sh(origin, 'git branch')]).toEqual([['b'], '* main']);
    sh(workdir, `git switch -q ${BRANCH}`);
    expect(await workspace.obstacle('7')).toContain(`${BRANCH} is checked out in ${workdir}`);
    expect(await workspace.defaultBranch()).toBe('main');
  });

  test('on a board moves no branch under the user, and goes on top of their commits', async () => {
    const { begin, deliver, sh, dir, workdir, log } = await delivered({ remote: undefined });
    await begin();
    sh(dir, commit('ours'));
    sh(workdir, `git switch -q ${BRANCH}`);
    await expect(deliver()).rejects.toThrow(`${BRANCH} is checked out`);
    sh(workdir, `${commit('mine')}; git switch -q main`);
    expect((await deliver()).refusal).toContain('has moved');
    await begin();
    await deliver();
    expect(log(workdir, BRANCH)).toEqual(['b', 'mine', 'ours']);
  });
});

describe('a push', () => {
  test("that the remote's hook declines gives its words, and one to the base is never tried", async () => {
    const { workspace, origin, log } = await delivered();
    const head = await workspace.tip(BRANCH);
    expect((await workspace.push('main', head, 'main')).pushed).toBe(false);
    expect(log(origin, 'main')).toEqual([]);
    write(origin, 'hooks/pre-receive', '#!/bin/sh\necho no workflows here; exit 1', 0o755);
    expect((await workspace.push('other', head, 'main')).refusal).toContain('no workflows here');
  });

  test('that is repeated after someone built on it has succeeded', async () => {
    const { colleague, deliver } = await delivered();
    colleague(BRANCH, commit('theirs'));
    expect(await deliver()).toEqual({ pushed: true });
  });

  test("is worth another try after GitHub's bare (failure)", async () => {
    const { workspace, root, sh, workdir } = project();
    // As the server speaks: it has no refs, takes the push, and reports on it.
    const packet = (text) => `${(text.length + 4).toString(16).padStart(4, '0')}${text}`;
    const replies = [
      `${'0'.repeat(40)} capabilities^{}\0report-status\n`,
      '',
      'unpack ok\n',
      `ng refs/heads/${BRANCH} failure\n`,
      '',
    ];
    write(root, 'replies', replies.map((text) => (text ? packet(text) : '0000')).join(''));
    sh(workdir, `git config remote.origin.receivepack "cat '${root}/replies'; cat >/dev/null; :"`);
    const head = await workspace.tip('main');
    await expect(workspace.push(BRANCH, head, 'main')).rejects.toThrow('[remote rejected] (failure)');
  });

  test('is refused by a 403, while a 401 or 502 throws with no prompt and no password', async () => {
    const { workspace, deliver, sh, workdir } = await delivered();
    let status = 403;
    const server = createServer((_, response) => response.writeHead(status, { 'www-authenticate': 'Basic' }).end());
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close());
    const place = `127.0.0.1:${server.address().port}/app.git`;
    sh(workdir, `git remote set-url origin http://dev:made-up@${place}`);
    expect((await deliver()).refusal).toMatch(/'http:\/\/127.*403/);
    status = 502;
    await expect(deliver()).rejects.toThrow(/'http:\/\/127.*502/);
    status = 401;
    sh(workdir, `git remote set-url origin http://${place}`);
    await expect(workspace.fetch()).rejects.toThrow('terminal prompts disabled');
  });

  test('over an ssh that hangs ends at the deadline', async () => {
    const { workdir, env } = project();
    const git = new Git(workdir, { ...env, GIT_SSH_COMMAND: 'sleep 120 #', GIT_SSH_VARIANT: 'ssh' });
    await expect(git.run(['push', 'stub:app.git', 'main'], { timeoutMs: 200 })).rejects.toThrow('did not finish');
  });
});

describe.for(['merge', 'rebase'])('a sync by %s', (strategy) => {
  const request = { branch: BRANCH, base: 'main', strategy };

  test('brings in the base', async () => {
    const { workspace, colleague, begin, origin, workdir, sh } = await delivered();
    colleague('main', commit('newer'));
    const synced = await workspace.sync('8', request);
    await workspace.close('8');
    for (const _ of [1, 2])
      expect(await workspace.pushSynced(BRANCH, { ...synced, strategy })).toEqual({ pushed: true });
    expect(sh(origin, `git ls-tree --name-only ${BRANCH}`)).toBe('.gitignore\na.txt\nb\nnewer');
    expect(sh(origin, `git rev-list --count --merges ${BRANCH}`)).toBe(strategy === 'merge' ? '1' : '0');
    expect(sh(workdir, 'git branch')).toBe('* main');
    expect((await begin()).commit).toBe(synced.commit);
  });

  test("never erases a reviewer's push, even one that has been fetched", async () => {
    const { workspace, colleague, origin, log } = await delivered();
    colleague('main', commit('newer'));
    const synced = await workspace.sync('8', request);
    colleague(BRANCH, commit('theirs'));
    await workspace.fetch();
    expect((await workspace.pushSynced(BRANCH, { ...synced, strategy })).pushed).toBe(false);
    expect(log(origin, BRANCH)).toEqual(['b', 'theirs']);
  });

  test('is aborted at a conflict, and lists the files', async () => {
    const { workspace, colleague, sh, stateDir } = await delivered();
    colleague('main', commit('b', 'other'));
    expect(await workspace.sync('8', request)).toEqual({ conflicts: ['b'] });
    // As if ccloop had died before the abort.
    sh(`${stateDir}/workspaces/8`, `git ${strategy} origin/main || true`);
    expect(await workspace.sync('8', request)).toEqual({ conflicts: ['b'] });
    expect(await workspace.obstacle('8')).toBeUndefined();
  });
});

test("the policy is read from the remote's default branch, as last fetched", async () => {
  const { workspace, colleague, sh, origin } = project();
  sh(origin, 'git branch trunk; git symbolic-ref HEAD refs/heads/trunk; git branch ai/issue-7');
  colleague('trunk', commit('policy.env', 'A=1'));
  expect(await workspace.readOnDefaultBranch('policy.env')).toBeUndefined();
  await workspace.fetch();
  expect([await workspace.defaultBranch(), await workspace.readOnDefaultBranch('policy.env')]).toEqual([
    'trunk',
    'A=1\n',
  ]);
  expect(await workspace.freeBranch('7')).toBe('ai/issue-7-2');
  await expect(workspace.prepare('7', 'typo')).rejects.toThrow('origin has no branch typo');
});

test('only the branches that work needs are fetched, so two that differ in case do no harm', async () => {
  const { sh, origin, workdir, mirror, workspace, begin } = project();
  // Packed, so that a file system which ignores case can hold both.
  sh(
    origin,
    'for name in Fix fix release ai/issue-3; do echo "$(git rev-parse main) refs/heads/$name"; done >packed-refs',
  );
  const branches = (dir, folder) =>
    sh(dir, `git for-each-ref --format='%(refname)' ${folder}`).replaceAll(folder, '').split('\n');
  await workspace.fetch('release', 'never-was');
  expect(branches(workdir, 'refs/remotes/origin/')).toEqual(['ai/issue-3', 'main', 'release']);

  sh(
    workdir,
    'for name in Fix fix; do echo "$(git rev-parse main) refs/remotes/origin/$name"; done >.git/packed-refs; git config core.ignorecase true',
  );
  sh(origin, 'git branch -D release ai/issue-3');
  await workspace.fetch('release');
  await begin();
  expect(branches(mirror, 'refs/heads/')).toEqual(['main']);
});
