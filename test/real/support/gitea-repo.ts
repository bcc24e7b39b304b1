import { Budgets } from '../../../src/trackers/forge/budget.ts';
import { ForgeTracker } from '../../../src/trackers/forge/forge-tracker.ts';
import { GITEA } from '../../../src/trackers/gitea/forge.ts';
import { scratch } from '../../support/scratch.ts';

/** A repository on the real Gitea, as people use it. They act as `boss` unless another user is named. */
export class GiteaRepo {
  defaultBranch = 'main';

  constructor(gitea, owner, name) {
    Object.assign(this, { gitea, name, fullName: `${owner}/${name}` });
    /** What a world's machine clones. */
    this.gitDir = `${gitea.url.replace('//', `//bot:${gitea.tokens.bot}@`)}/${this.fullName}.git`;
  }

  call(method, path, body = undefined, user = 'boss') {
    return this.gitea.call(user, method, `/repos/${this.fullName}${path}`, body);
  }

  /** Every page of a list of issues or pull requests. */
  async all(path) {
    const items = [];
    for (let page = 1; items.length === (page - 1) * 50; page++)
      items.push(...(await this.call('GET', `${path}&limit=50&page=${page}`)));
    return items;
  }

  async open(issue = {}, user = 'boss') {
    return this.call('POST', '/issues', { title: 'Do it', ...issue }, user);
  }

  async queue({ labels = [], ...wanted } = {}) {
    const issue = await this.open(wanted);
    await this.label(issue, [...labels, 'ai-todo']);
    return issue;
  }

  label({ number }, labels, user = 'boss') {
    return this.call('POST', `/issues/${number}/labels`, { labels }, user);
  }

  comment({ number }, body, user = 'boss') {
    return this.call('POST', `/issues/${number}/comments`, { body }, user);
  }

  comments({ number }) {
    return this.call('GET', `/issues/${number}/comments`);
  }

  /** Its state labels, or `closed`. */
  async state({ number }) {
    const { state, labels } = await this.call('GET', `/issues/${number}`);
    return state === 'open' ? labels.flatMap(({ name }) => (name.includes(':') ? [] : name)).join() : state;
  }

  async pullOf({ number }) {
    return (await this.all('/pulls?state=all')).find(({ head }) => head.label === `ai/issue-${number}`);
  }

  /** Adds files to a branch, which starts at `from` if that is given. Returns the commit. */
  async commit(branch, files, from = undefined) {
    const created = Object.entries(files).map(([path, text]) => ({ operation: 'create', path, content: btoa(text) }));
    const where = from ? { branch: from, new_branch: branch } : { branch };
    return (await this.call('POST', '/contents', { ...where, files: created })).commit.sha;
  }

  /** The lines of an instance's `.env` that put it here. */
  get settings() {
    const { apiUrl, tokens } = this.gitea;
    const notGitHub = { REPO: undefined, GITHUB_API_URL: undefined, GH_TOKEN: undefined };
    return { ...notGitHub, GITEA_REPO: this.fullName, GITEA_API_URL: apiUrl, GITEA_TOKEN: tokens.bot };
  }

  /** A tracker that remembers nothing, as on a machine of its own. */
  tracker(worker = 'worker-a', more = {}) {
    const { apiUrl, tokens } = this.gitea;
    const policy = { doneLabels: ['ai-review'], closedIsDone: true, prMergedIsDone: true };
    const own = { budgets: new Budgets(), cacheDir: scratch(), trustedUsers: [], filter: (text) => text };
    return new ForgeTracker({
      forge: GITEA,
      apiUrl,
      token: tokens.bot,
      repo: this.fullName,
      worker,
      policy,
      ...own,
      ...more,
    });
  }
}
