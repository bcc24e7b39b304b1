// The real claude, in a repository with every kind of rule at once.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { toolPath } from '../../scripts/tools.mjs';
import { machineWith } from './support/agents.ts';

const ONE_MORE_TURN = `grep -q '"stop_hook_active":true' || { echo 'Is the work committed?' >&2; exit 2; }`;
const BODY = '## Why\nThe login failed.\n\n## Checklist\n- [x] Tested';

function project() {
  const husky = ['package.json', 'bin.js', 'index.js', 'husky'].map((name) => [
    `vendor/husky/${name}`,
    readFileSync(toolPath('husky', name), 'utf8'),
  ]);
  return {
    ...Object.fromEntries(husky),
    'package.json': JSON.stringify({
      scripts: { prepare: 'husky', test: 'grep -q blue .env.local' },
      devDependencies: { husky: 'file:vendor/husky' },
    }),
    '.npmrc': 'install-links=true\n',
    '.gitignore': 'node_modules/\n.env.local\n',
    '.worktreeinclude': '.env.local\n',
    '.husky/commit-msg': 'grep -q ^Signed-off-by: "$1" || { echo Sign it off; exit 1; }\n',
    '.husky/pre-push': 'npm test && touch "$SHARED/pre-push"\n',
    '.claude/settings.json': JSON.stringify({
      hooks: { Stop: [{ hooks: [{ type: 'command', command: ONE_MORE_TURN }] }] },
    }),
    '.github/pull_request_template.md': '## Why\n\n## Checklist\n- [ ] Tested\n',
  };
}

test('husky, a Stop hook, signatures, sign-off, a template and an ignored file cost one run', async () => {
  const { world, model } = await machineWith([
    { shell: 'echo fixed > login.txt && git add -A && git commit -m "fix: login"' },
    { shell: 'git commit -sm "fix: login" && npm test && echo Fixed. >> README.md' },
    { text: `<pr-title>Fix the login</pr-title>\n<pr-body>\n${BODY}\n</pr-body>` },
    { text: 'Yes, it is.' },
  ]);
  const policy = { SETUP_COMMAND: 'npm install --no-audit', TEST_COMMAND: 'npm test' };
  const app = world.instance({ files: project(), policy, settings: { CLAUDE_CMD: 'claude' } });
  app.write('.env.local', 'COLOUR=blue\n');
  const [key, signers] = [join(world.root, 'made-up-key'), join(world.root, 'signers')];
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  writeFileSync(signers, `* ${readFileSync(`${key}.pub`)}`);
  for (const pair of ['commit.gpgSign true', 'gpg.format ssh', `user.signingKey ${key}`])
    app.git('config', ...pair.split(' '));
  app.repo.hook(
    'pre-receive',
    `read old new ref; for commit in $(git rev-list $new --not --all); do git -c gpg.ssh.allowedSignersFile=${signers} verify-commit $commit || exit 1; done`,
  );
  const issue = app.queue();
  await app.tick();

  expect([issue.state, app.runs.length], app.log).toEqual(['ai-review', 1]);
  expect(model.requests.at(-1).toolResults[0]).toContain('Sign it off');
  expect(model.requests.at(-1).text).toContain('Is the work committed?');
  expect(readFileSync(join(world.shared, 'pre-push'), 'utf8')).toBe('');
  expect(app.repo.git('log', '--format=%B', '--name-only', 'main..ai/issue-1')).toMatch(
    /^fix: login\n\nSigned-off-by: .*\n+README.md\nlogin.txt$/,
  );
  expect(app.repo.pulls).toMatchObject([
    { title: 'Fix the login', body: expect.stringContaining(`${BODY}\n\nTests: \`npm test\` passed.`) },
  ]);
});
