import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Bare, git } from './bare.ts';
import { Issue } from './issue.ts';
import { Pull } from './pull.ts';

export const sameName = (a, b) => a.toLowerCase() === b.toLowerCase();

export class Repo {
  /** Set it false for a token that gets 403 from check runs, as fine-grained ones do. Likewise the other two. */
  checksReadable = true;
  statusesReadable = true;
  actionsReadable = true;
  draftsAllowed = true;
  mergeMethods = ['merge', 'squash', 'rebase'];
  /** Set it false for an older server, which has no `merge-async`. */
  mergesAsync = true;
  hasMergeQueue = false;
  deletesMergedBranches = false;
  /** The rules of its branches. */
  rules = [];
  /** Issues and pull requests, which share their numbers. */
  numbered = [];
  labels = [];
  checks = [];
  statuses = [];
  #bare;
  #files;

  constructor(github, fullName, options) {
    this.github = github;
    this.id = github.nextId('repo');
    this.createdAt = github.now();
    this.names = new Set();
    this.rename(fullName);
    this.defaultBranch = options.defaultBranch ?? 'main';
    this.private = options.private ?? false;
    /** Roles by login: admin, maintain, write, triage, read or none. Change them at any time. */
    this.permissions = { boss: 'admin', dev: 'write', bot: 'write', visitor: 'read', ...options.permissions };
    this.#files = options.files ?? { 'README.md': `# ${this.name}\n` };
    for (const name of options.labels ?? []) this.label(name);
  }

  /** Opens an issue: `{title, body, labels, by}`. An outsider's labels are added by `boss`. */
  open({ title = 'Do the thing', body = '', labels = [], by = 'boss' } = {}) {
    const issue = new Issue(this, { title, body, by });
    for (const label of labels) issue.label(label, { by: this.canPush(by) ? by : 'boss' });
    return issue;
  }

  /** Opens a pull request from a branch that exists. `from` is a fork. */
  openPull({ branch, base = this.defaultBranch, title = branch, body = '', by = 'boss', from = this, draft = false }) {
    return new Pull(this, { branch, base, title, body, by, from, draft });
  }

  issue(number) {
    return this.numbered[number - 1];
  }

  get issues() {
    return this.numbered.filter((issue) => !issue.isPull && !issue.deleted);
  }

  get pulls() {
    return this.numbered.filter((issue) => issue.isPull);
  }

  /** The bare repository, to clone or to use as `origin`. It is made on first use. */
  get gitDir() {
    return this.bare.dir;
  }

  get bare() {
    if (!this.#bare) {
      this.#bare = new Bare(join(this.github.dir, `${this.fullName}.git`), this.defaultBranch);
      this.commit(this.defaultBranch, this.#files, { message: 'Start' });
    }
    return this.#bare;
  }

  /** A person pushes `{path: content}` (null deletes) to a branch, new or not. Returns the commit. */
  commit(branch, files, { message = `Change ${Object.keys(files).join(', ')}`, from = this.defaultBranch } = {}) {
    return this.bare.commit(branch, files, { message, from });
  }

  git(...args) {
    return git(this.gitDir, ...args).trim();
  }

  get branches() {
    return this.git('for-each-ref', '--format=%(refname:short)', 'refs/heads').split('\n');
  }

  /** As `git push --delete` does, it closes the pull requests that aim at the branch. */
  deleteBranch(branch, { by = 'boss' } = {}) {
    for (const pull of this.pullsAimedAt(branch)) pull.record('base_ref_deleted', by).close({ by });
    this.git('branch', '-D', branch);
  }

  pullsAimedAt(branch) {
    return this.pulls.filter(({ isOpen, base }) => isOpen && base === branch);
  }

  head(branch = this.defaultBranch) {
    return this.bare.head(branch);
  }

  files(branch) {
    return this.git('ls-tree', '-r', '-z', '--name-only', branch).split('\0').filter(Boolean);
  }

  file(branch, path) {
    return this.files(branch).includes(path) ? git(this.gitDir, 'show', `${branch}:${path}`) : undefined;
  }

  /** The subjects of the branch's own commits, oldest first. */
  log(branch, base = this.defaultBranch) {
    return this.git('log', '--reverse', '--format=%s', `${base}..${branch}`).split('\n').filter(Boolean);
  }

  /** Installs a server-side hook, such as `pre-receive`. */
  hook(name, script) {
    writeFileSync(join(this.gitDir, 'hooks', name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }

  fork(owner = 'visitor') {
    const permissions = { [owner]: 'admin', bot: 'none' };
    const fork = this.github.repo(`${owner}/${this.name}`, { permissions, defaultBranch: this.defaultBranch });
    fork.git('fetch', '--quiet', this.gitDir, '+refs/heads/*:refs/heads/*');
    return Object.assign(fork, { parent: this });
  }

  /** The old name then redirects. */
  rename(fullName) {
    this.fullName = fullName;
    [this.owner, this.name] = fullName.split('/');
    this.names.add(fullName.toLowerCase());
  }

  findLabel(name) {
    return this.labels.find((label) => sameName(label.name, name));
  }

  label(name, { color = 'ededed', description = null } = {}) {
    if (!this.findLabel(name)) this.labels.push({ id: this.github.nextId('label'), name, color, description });
    return this.findLabel(name);
  }

  roleOf(login) {
    return Object.entries(this.permissions).find(([name]) => sameName(name, login))?.[1] ?? 'none';
  }

  canPush(login) {
    return ['admin', 'maintain', 'write'].includes(this.roleOf(login));
  }

  isVisibleTo(login) {
    return !this.private || this.roleOf(login) !== 'none';
  }

  get url() {
    return `${this.github.url}/${this.fullName}`;
  }

  get apiUrl() {
    return `${this.github.url}/repos/${this.fullName}`;
  }
}
