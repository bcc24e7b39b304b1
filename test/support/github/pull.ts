import { Comment, Issue } from './issue.ts';

const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? #(\d+)/gi;

/** A pull request: an issue with a `branch`, a `base`, reviews and checks. */
export class Pull extends Issue {
  isPull = true;
  mergedAt = null;
  mergeCommit = null;
  /** What GitHub says when asked to merge it, such as a rule of the branch. */
  refusal = undefined;
  reviews = [];
  inlineComments = [];
  #commit;

  constructor(repo, { branch, base, from, draft, ...issue }) {
    if (!from.head(branch)) throw new Error(`${from.fullName} has no branch ${branch}: commit to it first`);
    super(repo, issue);
    Object.assign(this, { branch, base, from, draft });
    this.#commit = from.head(branch);
  }

  get merged() {
    return this.mergedAt !== null;
  }

  /** Its head commit, which follows the branch for as long as it is open. */
  get commit() {
    const head = this.isOpen && this.from.head(this.branch);
    if (head && head !== this.#commit) {
      this.#commit = head;
      this.touch();
    }
    return this.#commit;
  }

  /** `state` is COMMENTED, APPROVED, CHANGES_REQUESTED or PENDING. */
  review(body, { by = 'boss', state = 'COMMENTED' } = {}) {
    const review = { id: this.github.nextId('review'), body, by, state, commit: this.commit, at: this.github.now() };
    this.reviews.push(review);
    this.touch();
    return review;
  }

  /** As on GitHub, an inline comment comes with a review that has no text. */
  inline(
    body,
    { by = 'boss', replyTo = undefined, path = replyTo?.path ?? 'README.md', line = replyTo?.line ?? 1 } = {},
  ) {
    const review = this.review('', { by });
    const comment = Object.assign(new Comment(this, body, by), {
      id: this.github.nextId('inline'),
      path,
      line,
      review,
      replyTo,
    });
    this.inlineComments.push(comment);
    return comment;
  }

  /**
   * A check run on the head commit, which leaves `updated_at` alone. `result` is a conclusion, or `queued` or `in_progress`.
   * Details: `summary`, `annotations`, `log`, `workflow`, `app`. With `newSuite` the earlier runs stay listed beside it.
   */
  setCheck(name, result, { newSuite = false, ...details } = {}) {
    const suite = 50_000 + this.github.nextId('suite');
    const defaults = { summary: null, annotations: [], workflow: name, app: 'github-actions', suite };
    const check = { ...defaults, name, result, ...details };
    const { checks } = this.repo;
    this.repo.checks = newSuite ? [...checks, ...this.#replacing([], check)] : this.#replacing(checks, check);
    return this;
  }

  /** A commit status: success, failure, error or pending. */
  setStatus(name, result, { summary = null } = {}) {
    this.repo.statuses = this.#replacing(this.repo.statuses, { name, result, summary });
    return this;
  }

  close(who = {}) {
    this.#commit = this.commit;
    return super.close(who);
  }

  retarget(base, { by = 'boss' } = {}) {
    this.base = base;
    return this.record('base_ref_changed', by);
  }

  /** A real merge, which throws on a conflict. Closing keywords work when the base is the default branch. */
  merge({ by = 'boss', squash = false, deleteBranch = false } = {}) {
    const message = `Merge pull request #${this.number}`;
    this.mergeCommit = this.repo.bare.merge(this.base, this.from.gitDir, this.branch, { message, squash });
    this.mergedAt = this.github.now();
    this.record('merged', by).close({ by });
    if (this.repo.deletesMergedBranches) {
      for (const child of this.repo.pullsAimedAt(this.branch)) child.retarget(this.base, { by });
    }
    if (deleteBranch || this.repo.deletesMergedBranches) this.from.deleteBranch(this.branch);
    if (this.base !== this.repo.defaultBranch) return this;
    for (const [, number] of this.body.matchAll(CLOSING)) this.repo.issue(Number(number))?.close({ by });
    return this;
  }

  #replacing(results, result) {
    const { commit, branch } = this;
    const others = results.filter((other) => other.commit !== commit || other.name !== result.name);
    return [...others, { ...result, id: this.github.nextId('check'), commit, branch, at: this.github.now() }];
  }
}
