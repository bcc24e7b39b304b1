// Doctor fails with the fix; a supervisor that is started anyway pays for no run, and tells the operator once.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasUnsent } from '../../src/notifications/outbox.ts';
import { Budgets } from '../../src/trackers/forge/budget.ts';
import { ForgeClient } from '../../src/trackers/forge/client.ts';
import { createLabels } from '../../src/trackers/forge/setup.ts';
import { GITHUB } from '../../src/trackers/github/forge.ts';
import { git } from '../support/github/bare.ts';
import { needs } from '../support/needs.ts';
import { noticesOf } from '../support/notices.ts';
import { scenario } from '../support/scenario.ts';
import { standIns } from '../support/stand-ins.ts';

const overHttp = (app) => app.git('remote', 'set-url', 'origin', `${app.machine.github.url}/acme/app.git`);
const forbidden = (permission) => ({
  status: 403,
  message: 'Resource not accessible by personal access token',
  headers: { 'x-accepted-github-permissions': permission },
});

const script = (text) => (app, world) => {
  writeFileSync(join(world.home, 'agent.sh'), text, { mode: 0o755 });
  app.set({ AGENT_KIND: 'command', CLAUDE_CMD: join(world.home, 'agent.sh') });
};

/** Each has: how it is broken, doctor's failing check, that finding's words, and the notification's. */
const BROKEN = {
  'a revoked token': [
    (_, { github }) => github.tokens.delete(github.token),
    'token',
    /Check GH_TOKEN/,
    /valid one in GH_TOKEN/,
  ],
  'a token that may not push': [
    (app, { github }) => [overHttp(app), github.readOnlyTokens.add(github.token)],
    'push',
    /Let the token write/,
    /may not push ai\/issue-1.*Let the token write/,
  ],
  'a token that may not open pull requests': [
    (app, { github }) => {
      app.set({ GH_TOKEN: github.tokenOf('bot', 'github_pat_made_up') });
      github.fail('POST /pulls', forbidden('pull_requests=write'), { times: Infinity });
    },
    'permissions',
    /Grant it pull_requests=write/,
    /Grant it pull_requests=write/,
  ],
  'a token that may not comment': [
    (_, { github }) =>
      ['POST /issues', 'POST /comments'].map((route) =>
        github.fail(route, forbidden('issues=write'), { times: Infinity }),
      ),
    'permissions',
    /Grant it issues=write/,
    /Grant it issues=write/,
  ],
  'a failing setup': [
    (app) => app.set({ SETUP_COMMAND: 'echo no lock file; exit 1' }),
    'trial',
    /no lock file.*Fix SETUP_COMMAND/,
    /no lock file/,
  ],
  'a full disk': [(_, world) => world.configure({ minFreeDiskMb: 1e12 }), 'disk', /Free some space/, /free some space/],
  'a missing prompt file': [
    (app) => app.set({ PROMPT_APPEND_FILE: 'rules.md' }),
    'prompt file',
    /Create it/,
    /rules.md does not exist/,
  ],
  'an empty repository': [
    (app) => git(app.repo.gitDir, 'update-ref', '-d', 'refs/heads/main'),
    'origin',
    /has no commits. Push a first one/,
    /has no commits. Push a first one/,
  ],
  'a sandbox that cannot start': [
    (_, world, context) => [
      needs(context, 'bwrap'),
      standIns(world, { bwrap: 'echo "bwrap: No permissions to create new namespace" >&2; exit 1' }),
    ],
    'sandbox',
    /namespace/,
    /namespace/,
  ],
  'an agent that is not installed': [
    (app) => app.set({ CLAUDE_CMD: 'no-such-agent' }),
    'agent',
    /correct CLAUDE_CMD/,
    /set CLAUDE_CMD/,
  ],
  'an agent script with Windows line ends': [
    script('#!/bin/sh\r\necho\r\n'),
    'agent',
    /Save it with LF/,
    /Save it with LF/,
  ],
  'an agent script whose interpreter is missing': [
    script('#!/usr/bin/env nosuch\n'),
    'agent',
    /needs nosuch/,
    /needs nosuch/,
  ],
  'a reviewer that is not installed': [
    (app) => app.set({ REVIEWER_CMD: '/no/such/codex' }),
    'agent',
    /correct REVIEWER_CMD/,
    /set REVIEWER_CMD/,
  ],
  'a lock folder that is a file': [
    (app) => app.set({ CLAUDE_ACCOUNT_LOCK_DIR: join(app.stateDir, '.env') }),
    'account locks',
    /Set CLAUDE_ACCOUNT_LOCK_DIR/,
    /Set CLAUDE_ACCOUNT_LOCK_DIR/,
  ],
  'a signing key that is missing': [
    (app) => {
      const config = { 'commit.gpgsign': 'true', 'gpg.format': 'ssh', 'user.signingkey': '/no/such/key' };
      for (const [key, value] of Object.entries(config)) app.git('config', key, value);
    },
    'checkout',
    /cannot now\. Unlock the key, or correct user\.signingkey/,
    /correct user\.signingkey/,
  ],
  'a base branch that does not exist': [
    (app) => app.set({ BASE_BRANCH: 'develop' }),
    'base branch',
    /Correct BASE_BRANCH/,
    /no branch develop/,
  ],
  'a branch named ai': [
    (app) => app.repo.commit('ai', { 'a.txt': 'a' }),
    'push',
    /Rename that branch/,
    /Rename that branch/,
  ],
  'a setting that cannot be read': [(app) => app.set({ MAX_TURNS: 'lots' }), 'settings', /MAX_TURNS/, /MAX_TURNS/],
  'a misspelt repository': [(app) => app.set({ REPO: 'acme/ap' }), 'token', /Check REPO/, /Check REPO/],
  'a deleted clone': [
    (app) => rmSync(join(app.workdir, '.git'), { recursive: true }),
    'workdir',
    /correct WORKDIR/,
    /Set WORKDIR/,
  ],
  "an account's missing key": [
    (_, world) => world.configure({ accounts: { default: { apiKeyEnv: 'WORK_KEY' } } }),
    'billing',
    /Set WORK_KEY in .env/,
    /WORK_KEY, which is not set/,
  ],
};

test.for(Object.keys(BROKEN))('%s', async (name, context) => {
  const [breakIt, check, finding, notice] = BROKEN[name];
  const world = await scenario();
  standIns(world);
  const app = world.instance();
  const { url: apiUrl, token } = world.github;
  await createLabels(new ForgeClient(GITHUB.api, { apiUrl, token, budgets: new Budgets() }), 'acme/app');
  const issues = [app.queue(), app.queue()];
  const notices = noticesOf(app);
  breakIt(app, world, context);

  const { exitCode, json } = await world.ccloop('doctor', '--trial', '--json');
  const failure = json.find((one) => one.status === 'fail' && one.check === check);
  expect(`${failure?.detail} ${failure?.fix}`).toMatch(finding);
  expect(exitCode).toBe(1);

  const supervisor = await world.supervise();
  await expect.poll(notices).not.toEqual([]);
  await expect.poll(() => hasUnsent(app.stateDir)).toBe(false);
  await supervisor.kill();
  await app.pass().catch(() => {});
  expect(notices()).toMatchObject([{ event: 'halted', text: expect.stringMatching(notice) }]);
  expect(app.agent.calls()).toEqual([]);
  expect(issues.map(({ state }) => state)).toEqual(['ai-todo', 'ai-todo']);
});
