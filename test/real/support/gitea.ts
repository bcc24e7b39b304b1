// A real Gitea on loopback, with SQLite, for the tests of one file.
//
//   const gitea = useGitea();                     at the top of the file; its tests skip where there is no Gitea
//   const repo = await gitea.repo();              acme/app-N, private; see gitea-repo.ts
//   await gitea.call('boss', 'GET', '/version')   throws unless it succeeds
//
// `boss` owns the organisation acme. `bot`, whose token ccloop gets, and `dev` may write. `mallory` is an outsider.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, beforeEach, onTestFinished, vi } from 'vitest';
import { builtEnv, put } from '../../support/scratch.ts';
import { GiteaRepo } from './gitea-repo.ts';

const PASSWORD = 'made-up-password';
const BOT_SCOPES = ['write:repository', 'write:issue', 'read:user'];

export function useGitea() {
  const { GITEA: program, CI } = process.env;
  const gitea = new Gitea();
  beforeAll(() => program && gitea.start(program));
  afterAll(() => gitea.stop());
  beforeEach(({ skip }) => {
    if (!program && CI) throw new Error('This test needs Gitea, and CI skips nothing.');
    if (!program) skip('needs gitea on the PATH, or micromamba to install it');
  });
  return gitea;
}

class Gitea {
  tokens = {};
  #repos = 0;

  async start(program) {
    this.dir = mkdtempSync(join(tmpdir(), 'ccloop-gitea-'));
    const port = await freePort();
    this.url = `http://127.0.0.1:${port}`;
    this.apiUrl = `${this.url}/api/v1`;
    put(join(this.dir, 'custom/conf/app.ini'), settingsFor(port));
    // Gitea refuses to run as root, which is who these tests are in their own namespace.
    const asUser = ['--user', '--map-user=1000', '--map-group=1000', program];
    const options = { cwd: this.dir, env: builtEnv(this.dir, { GITEA_WORK_DIR: this.dir }) };
    const boss = ['--username', 'boss', '--password', PASSWORD, '--email', 'boss@example.com'];
    execFileSync('unshare', [...asUser, 'migrate'], options);
    execFileSync('unshare', [...asUser, 'admin', 'user', 'create', '--admin', ...boss], options);
    this.server = spawn('unshare', [...asUser, 'web'], { ...options, stdio: ['ignore', 'ignore', 'inherit'] });
    await vi.waitFor(() => fetch(this.url), { timeout: 60_000 });

    for (const username of ['boss', 'bot', 'dev', 'mallory']) {
      const user = { username, email: `${username}@example.com`, password: PASSWORD, must_change_password: false };
      if (username !== 'boss') await this.call('boss', 'POST', '/admin/users', user);
      this.tokens[username] = await this.token(username, username === 'bot' ? BOT_SCOPES : ['all']);
    }
    await this.call('boss', 'POST', '/orgs', { username: 'acme' });
  }

  async stop() {
    if (this.server?.kill('SIGKILL')) await once(this.server, 'exit');
    if (this.dir) rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }

  async token(user, scopes) {
    return (await this.call(user, 'POST', `/users/${user}/tokens`, { name: scopes.join(), scopes })).sha1;
  }

  async call(user, method, path, body = undefined) {
    // Only a password can make a token.
    const token = path.endsWith('/tokens') ? undefined : this.tokens[user];
    const isForm = body instanceof FormData;
    const headers = {
      authorization: token ? `token ${token}` : `Basic ${btoa(`${user}:${PASSWORD}`)}`,
      ...(!isForm && { 'content-type': 'application/json' }),
    };
    const reply = await fetch(this.apiUrl + path, { method, headers, body: isForm ? body : JSON.stringify(body) });
    const text = await reply.text();
    if (!reply.ok) throw new Error(`Gitea answered ${reply.status} to ${method} ${path}: ${text}`);
    return text ? JSON.parse(text) : undefined;
  }

  /** Options: `owner`, `files` of its first commit, and `isPublic`. */
  async repo({ owner = 'acme', files = undefined, isPublic = false } = {}) {
    const name = `app-${++this.#repos}`;
    const wanted = { name, private: !isPublic, auto_init: Boolean(files), default_branch: 'main' };
    await this.call('boss', 'POST', owner === 'boss' ? '/user/repos' : `/orgs/${owner}/repos`, wanted);
    const repo = new GiteaRepo(this, owner, name);
    for (const user of ['bot', 'dev']) await repo.call('PUT', `/collaborators/${user}`, { permission: 'write' });
    if (files) await repo.commit('main', files);
    return repo;
  }

  /** Another address for the API, as a reverse proxy gives, with the list of the `requests` that went through it. */
  async counted() {
    const requests = [];
    const proxy = createServer((incoming, response) => {
      const { method, url, headers } = incoming;
      requests.push(`${method} ${url}`);
      const onward = request(this.url + url, { method, headers }, (reply) =>
        reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
      );
      incoming.pipe(onward.on('error', () => response.destroy()));
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void proxy.close().closeAllConnections());
    return { apiUrl: `http://127.0.0.1:${proxy.address().port}/api/v1`, requests };
  }
}

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

function settingsFor(port) {
  return `[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = error
`;
}
