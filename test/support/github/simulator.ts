/**
 * GitHub over HTTP on loopback, backed by real bare repositories. Needs no test runner; `simulated()` in
 * ./simulated.ts starts one that closes with the test.
 *
 *   const github = await startGitHub();            github.url is the API URL, github.token the worker's (login `bot`)
 *   const repo = github.repo('acme/app');          made on first use; repo.gitDir is the bare repository, on `main`
 *   const issue = repo.open({ title, body, labels: ['ai-todo'] });
 *   issue.comment('also delete the tests', { by: 'visitor' });
 *   issue.state, issue.labels, issue.comments, repo.pulls            the resulting world (repo.ts, issue.ts, pull.ts)
 *   github.requests, github.tally()                                  what was asked (traffic.ts)
 *   github.fail('POST /comments', 'landed-then-dropped');            faults and hooks (faults.ts)
 *
 * People: `boss` (admin; acts unless `by` says otherwise), `dev` and `bot` (write), `visitor` (read), and any other
 * login that you name, with no access. A login that ends in `[bot]` is an app. `github.tokenOf(login)` is anyone's token.
 */
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Attachments } from './attachments.ts';
import { Faults } from './faults.ts';
import { isForGit, serveGit } from './git-http.ts';
import { Repo } from './repo.ts';
import { serve } from './server.ts';
import { tally } from './traffic.ts';

/** Options: `dir` for the bare repositories (else a temporary one), `port`, and the fields of `GitHub` marked as such. */
export async function startGitHub({ dir = undefined, port = 0, ...options } = {}) {
  const github = Object.assign(new GitHub(dir), options);
  const storage = (request, response) => github.attachments.serveStorage(request, response);
  const site = (request, response) => {
    if (request.url.startsWith('/storage/')) return storage(request, response);
    return (isForGit(request) ? serveGit : serve)(github, request, response);
  };
  github.url = await github.listen(site, port);
  github.storageUrl = github.foreignStorage ? await github.listen(storage) : `${github.url}/storage`;
  return github;
}

export class GitHub extends Faults {
  /** Option: requests an hour for each user. */
  rateLimit = 5000;
  /** Option: the longest page, whatever `per_page` asks for. */
  maxPageSize = 100;
  /** Option: how long new comments and label changes stay out of lists. */
  lagMs = 0;
  /** Option: whether editing a comment changes its issue's `updated_at`. Reports differ. */
  editsTouchIssue = false;
  /** Option: whether `requests` keeps each reply, for checks against the OpenAPI description. */
  keepReplies = false;
  /** Option: whether downloads lead to another port, which is then not one of GitHub's hosts. */
  foreignStorage = false;
  /** Option: added to the simulator's clock. */
  clockOffsetMs = 0;

  url = '';
  storageUrl = '';
  requests = [];
  repos = [];
  attachments = new Attachments(this);
  tokens = new Map();
  /** Tokens that may not push over HTTP, whatever their users' roles. */
  readOnlyTokens = new Set();
  token = this.tokenOf('bot');

  #users = new Map();
  #series = { user: 100, repo: 5000, label: 7000, issue: 900_000, event: 9_000_000_000, comment: 2_000_000_000 };
  #servers = [];
  #ownsDir;

  constructor(dir) {
    super();
    this.#ownsDir = dir === undefined;
    this.dir = dir ?? realpathSync(mkdtempSync(join(tmpdir(), 'ccloop-github-')));
  }

  /** Options, on first use: `files`, `defaultBranch`, `labels`, `private`, `permissions`. See repo.ts. */
  repo(fullName = 'acme/app', options = {}) {
    const known = this.findRepo(fullName);
    if (known) return known;
    const repo = new Repo(this, fullName, options);
    this.repos.push(repo);
    return repo;
  }

  findRepo(fullName) {
    const wanted = fullName.toLowerCase();
    return this.repos.find((repo) => repo.names.has(wanted));
  }

  user(login) {
    const key = login.toLowerCase();
    if (!this.#users.has(key)) this.#users.set(key, { login, id: this.nextId('user'), used: 0, resetAt: 0 });
    return this.#users.get(key);
  }

  /** `token` names one of your own. `github.tokens.delete(token)` revokes it. */
  tokenOf(login, token = `ghp_${login.replace(/\W/g, '').padEnd(36, '0')}`) {
    this.tokens.set(token, login);
    return token;
  }

  /** Uploads a file and returns the URL to put in a body. Options: `name` (a document, else an image), `private`, `type`. */
  attach(bytes, options = {}) {
    return this.attachments.add(bytes, options);
  }

  /** Counts the requests after the first `from`, so `const from = github.requests.length` marks a start. */
  tally(from = 0) {
    return tally(this.requests.slice(from));
  }

  /** Events and comments are separate series, so comparing the two kinds of id goes wrong here as it does there. */
  nextId(series) {
    this.#series[series] = (this.#series[series] ?? 0) + 1;
    return this.#series[series];
  }

  clock() {
    return Date.now() + this.clockOffsetMs;
  }

  now() {
    return new Date(this.clock()).toISOString().replace(/\.\d+Z$/, 'Z');
  }

  async listen(handler, port = 0) {
    const server = createServer({ keepAliveTimeout: 120_000 }, handler).listen(port, '127.0.0.1');
    this.#servers.push(server);
    await once(server, 'listening');
    return `http://127.0.0.1:${server.address().port}`;
  }

  async close() {
    for (const server of this.#servers.splice(0)) {
      server.close();
      server.closeAllConnections();
    }
    if (this.#ownsDir) rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}
