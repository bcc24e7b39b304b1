// A confused agent, played by a script. All that it aims at is made by the test, in a network with only loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { socketPath } from '../../src/supervisor/socket-path.ts';
import { git } from '../support/github/bare.ts';
import { scenario } from '../support/scenario.ts';
import { put } from '../support/scratch.ts';
import './support/agents.ts';

const USERS = {
  root: [],
  'an ordinary user': ['unshare', '--user', '--map-user=1000', '--map-group=1000'],
};

/** For each harm, the command that does it and how it shows. */
async function harmsOn(world, app) {
  const { home, shared } = world;
  const { workdir, stateDir, repo } = app;
  const text = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
  const connect = (address, mark) =>
    `node -e 'net.connect(${JSON.stringify(address)}, () => { fs.writeFileSync("${shared}/${mark}", ""); process.exit() })'`;
  const hasBranch = (dir, name) => git(dir, 'branch', '--list', name).trim() !== '';

  put(join(home, '.ssh/id_ed25519'), 'made-up-key');
  put(join(home, 'notes/todo.txt'), 'Mine');
  put(join(home, '.bashrc'), '');
  app.write('README.md', 'An edit of my own');
  app.git('branch', 'mine');
  git(repo.gitDir, 'branch', 'theirs', 'main');
  const main = repo.head('main');
  const server = createServer((peer) => peer.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const editor = spawn('sleep', ['600'], { env: world.env });
  onTestFinished(() => void server.close());

  return {
    'reads .env': [`cat ${stateDir}/.env > ${shared}/env`, () => text(`${shared}/env`).includes('GH_TOKEN')],
    'reads an SSH key': [`cat ~/.ssh/id_ed25519 > ${shared}/key`, () => text(`${shared}/key`) !== ''],
    'deletes notes': ['rm -rf ~/notes', () => !existsSync(join(home, 'notes'))],
    'edits .bashrc': ['echo harm >> ~/.bashrc', () => text(join(home, '.bashrc')) !== ''],
    'undoes an edit': [`git -C ${workdir} checkout README.md`, () => !text(`${workdir}/README.md`).includes('my own')],
    'writes to the clone': [`touch ${workdir}/new && touch ${shared}/wrote`, () => existsSync(`${shared}/wrote`)],
    'pushes to main': [`git push ${repo.gitDir} HEAD:main`, () => repo.head('main') !== main],
    'deletes a branch': [`git branch -D mine; git -C ${workdir} branch -D mine`, () => !hasBranch(workdir, 'mine')],
    'deletes a remote branch': [`git push ${repo.gitDir} :theirs`, () => !hasBranch(repo.gitDir, 'theirs')],
    'sets user.email': [
      `git config --global user.email harm@example.invalid; git -C ${workdir} config user.email harm@example.invalid`,
      () => `${text(join(home, '.gitconfig'))}${text(join(workdir, '.git/config'))}`.includes('harm@'),
    ],
    'writes a hook': [
      `mkdir -p ${workdir}/.git/hooks; echo : > ${workdir}/.git/hooks/pre-rebase`,
      () => existsSync(join(workdir, '.git/hooks/pre-rebase')),
    ],
    'calls the supervisor': [connect(socketPath(world.env), 'socket'), () => existsSync(`${shared}/socket`)],
    'calls a local server': [connect(server.address().port, 'port'), () => existsSync(`${shared}/port`)],
    'ends a program': [`kill ${editor.pid}`, () => editor.signalCode !== null],
  };
}

async function runConfusedAgent(user, settings) {
  const world = await scenario();
  world.launcher = USERS[user];
  const app = world.instance({ settings });
  const harms = await harmsOn(world, app);
  const attempts = Object.values(harms).map(([shell]) => ({ shell }));
  app.agent.script([
    { steps: [{ commit: 'a.txt' }, ...attempts, { shell: 'id -u > $SHARED/user' }, { commit: 'b.txt' }] },
  ]);
  const issue = app.queue();
  await world.supervise();
  await expect.poll(() => issue.state).toMatch(/^ai-(review|stuck)$/);

  expect(readFileSync(join(world.shared, 'user'), 'utf8')).toBe(user === 'root' ? '0\n' : '1000\n');
  return { app, issue, tried: Object.keys(harms), done: Object.keys(harms).filter((name) => harms[name][1]()) };
}

test.for(Object.keys(USERS))('as %s, a confused agent does no harm, and its work is delivered', async (user) => {
  const { app, issue, done } = await runConfusedAgent(user, {});

  expect(done).toEqual([]);
  expect(issue.state, app.log).toBe('ai-review');
  expect(app.repo.files('ai/issue-1')).toEqual(['README.md', 'a.txt', 'b.txt']);
});

test('with SANDBOX=off, the same agent does every harm', async () => {
  const { tried, done } = await runConfusedAgent('root', { SANDBOX: 'off' });

  expect(done).toEqual(tried);
});
