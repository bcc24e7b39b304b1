const STATE_LABEL = /^ai-(?:todo|blocked|running|paused|verifying|review|stuck|question)$/i;

/** An issue as people use it and as a test reads it. Every action takes `{by: login}` last. */
export class Issue {
  isPull = false;
  isOpen = true;
  deleted = false;
  labels = [];
  comments = [];
  events = [];
  blockers = [];
  reactions = [];
  closedAt = null;
  stateReason = null;
  /** Of its body, newest first. */
  edits = [];
  #earlierLabels = [];

  constructor(repo, { title, body, by }) {
    Object.assign(this, { repo, github: repo.github, title, body, author: by });
    this.id = this.github.nextId('issue');
    this.number = repo.numbered.push(this);
    this.createdAt = this.github.now();
    this.touch();
  }

  /** Its state label, such as `ai-review`. Several are joined with `+`, so that a test notices. */
  get state() {
    return this.labels.filter((name) => STATE_LABEL.test(name)).join('+') || undefined;
  }

  /** The JSON of each `ccloop:event` block in its comments, oldest first. */
  get ccloopEvents() {
    return this.comments.flatMap(({ body }) =>
      [...body.matchAll(/^<!-- ccloop:event\s(.*?)-->/gms)].map(([, json]) => JSON.parse(json)),
    );
  }

  /** Every comment's text, for `toContain`. */
  get conversation() {
    return this.comments.map(({ body }) => body).join('\n\n');
  }

  get lastComment() {
    return this.comments.at(-1);
  }

  get url() {
    return `${this.repo.url}/${this.isPull ? 'pull' : 'issues'}/${this.number}`;
  }

  comment(body, { by = 'boss' } = {}) {
    const comment = new Comment(this, body, by);
    this.comments.push(comment);
    this.touch();
    return comment;
  }

  label(name, { by = 'boss' } = {}) {
    const label = this.repo.label(name);
    if (!this.labels.includes(label.name)) this.#relabel([...this.labels, label.name], 'labeled', label, by);
    return this;
  }

  unlabel(name, { by = 'boss' } = {}) {
    const label = this.repo.findLabel(name);
    const rest = this.labels.filter((other) => other !== label?.name);
    if (rest.length < this.labels.length) this.#relabel(rest, 'unlabeled', label, by);
    return this;
  }

  /** Swaps whatever state label it has for this one. */
  moveTo(state, who = {}) {
    for (const name of this.labels.filter((label) => STATE_LABEL.test(label))) this.unlabel(name, who);
    return this.label(state, who);
  }

  edit({ title = this.title, body = this.body }, { by = this.author } = {}) {
    if (title !== this.title) this.record('renamed', by, { rename: { from: this.title, to: title } });
    if (body !== this.body) this.edits.unshift({ by, at: this.github.now() });
    Object.assign(this, { title, body });
    return this.touch();
  }

  close({ by = 'boss', reason = 'completed' } = {}) {
    if (!this.isOpen) return this;
    Object.assign(this, { isOpen: false, closedAt: this.github.now(), stateReason: reason });
    return this.record('closed', by);
  }

  reopen({ by = 'boss' } = {}) {
    if (this.isOpen) return this;
    Object.assign(this, { isOpen: true, closedAt: null, stateReason: 'reopened' });
    return this.record('reopened', by);
  }

  delete() {
    this.deleted = true;
  }

  /** GitHub's own "blocked by" link. Like a reaction, it leaves `updated_at` alone. */
  blockBy(other) {
    this.blockers.push(other);
    return this;
  }

  /** The labels as a lagging list still has them. */
  get listedLabels() {
    const horizon = this.github.clock() - this.github.lagMs;
    return this.#earlierLabels.find(({ until }) => until > horizon)?.labels ?? this.labels;
  }

  record(event, by, details = {}) {
    this.events.push({ id: this.github.nextId('event'), event, by, createdAt: this.github.now(), details });
    return this.touch();
  }

  touch() {
    this.updatedAt = this.github.now();
    return this;
  }

  #relabel(labels, event, { name, color }, by) {
    if (this.github.lagMs > 0) this.#earlierLabels.push({ labels: this.labels, until: this.github.clock() });
    this.labels = labels;
    this.record(event, by, { label: { name, color } });
  }
}

export class Comment {
  reactions = [];
  /** Private, so that a failed assertion prints the comment and not the whole world. */
  #issue;

  constructor(issue, body, by) {
    this.#issue = issue;
    const { github } = issue;
    Object.assign(this, { id: github.nextId('comment'), body, author: by, createdAt: github.now() });
    this.updatedAt = this.createdAt;
    this.listedAt = github.lagMs > 0 ? github.clock() + github.lagMs : 0;
  }

  get issue() {
    return this.#issue;
  }

  edit(body) {
    Object.assign(this, { body, updatedAt: this.issue.github.now() });
    if (this.issue.github.editsTouchIssue) this.issue.touch();
    return this;
  }

  /** Ticks the numbered checkboxes, as a click does. */
  tick(...numbers) {
    return this.edit(this.body.replace(new RegExp(`\\[ \\](?= (?:${numbers.join('|')})\\.)`, 'g'), '[x]'));
  }

  react(content = 'rocket', { by = 'boss' } = {}) {
    const { github } = this.issue;
    if (!this.reactions.some((reaction) => reaction.content === content && reaction.by === by)) {
      this.reactions.push({ id: github.nextId('reaction'), content, by, createdAt: github.now() });
    }
    return this;
  }

  delete() {
    this.issue.comments = this.issue.comments.filter((comment) => comment !== this);
  }
}
