import type { InstanceRow } from '../../overview/rows.ts';
import { Refusal } from '../../text/errors.ts';
import type { Change } from '../../workflow/change.ts';
import type { History } from '../../workflow/history.ts';
import type { Parent } from '../../workflow/stack.ts';
import type { PullLink, PullRequest, Task } from '../../workflow/task.ts';
import type {
  Arrangement,
  Claim,
  ClaimResult,
  Delivery,
  LastWords,
  NewTask,
  TaskContext,
  TaskPast,
  Tracker,
} from '../tracker.ts';
import { arrangeIssue, cancelIssue } from './arrange.ts';
import { blockersOf, parentsOf } from './blockers.ts';
import { abandonIssue, claimIssue, isStillClaimed, renewLease } from './claim.ts';
import { contextOf } from './context.ts';
import { createIssue, unfinishedUnder } from './create.ts';
import { deliverBranch } from './deliver.ts';
import type { DonePolicy } from './dependencies.ts';
import { unless } from './failure.ts';
import { historyOf } from './history.ts';
import { isQueuedAndBlocked } from './labels.ts';
import { choiceLabelsOf, trustedChoice } from './model-labels.ts';
import { answerPosts, BODY_LIMIT, markedPost } from './posts.ts';
import { pullRequestOf } from './pull-activity.ts';
import { ForgePulls } from './pulls.ts';
import { recordChange } from './record.ts';
import { Repository, type RepositoryOptions } from './repository.ts';
import { creationProblem } from './setup.ts';
import { type Issue, Pull } from './shapes.ts';
import { nameOf, taskOf } from './task.ts';
import { freshThread, threadOf } from './thread.ts';
import { postOnce } from './writes.ts';

export interface ForgeTrackerOptions extends RepositoryOptions {
  policy: DonePolicy;
}

/** Tasks as a forge's issues: the state is a label, and ownership and history are comments. */
export class ForgeTracker implements Tracker {
  readonly supportsAcceptReject = false;
  readonly pulls: ForgePulls;
  readonly #repo: Repository;
  readonly #options: ForgeTrackerOptions;
  #listed?: string;
  #mayDeliver = false;

  constructor(options: ForgeTrackerOptions) {
    this.#options = options;
    this.#repo = new Repository(options);
    this.pulls = new ForgePulls(this.#repo);
    this.#repo.client.budget.pollers.add(this);
  }

  async list(): Promise<Task[]> {
    this.#repo.client.budget.keepReserve(false);
    const issues = await this.#repo.issues.list();
    const numbers = issues.map(({ number }) => number);
    if (this.#listed !== numbers.join()) this.#repo.keepNotesOf(numbers);
    this.#listed = numbers.join();
    const tasks = [];
    for (const issue of issues) tasks.push(await this.#taskOf(issue));
    return tasks.filter((task) => task !== undefined);
  }

  async read(id: string): Promise<Task | 'closed' | 'unlisted'> {
    const issue = await this.#repo.issues.read(numberOf(id));
    return issue?.state === 'open' ? ((await this.#taskOf(issue)) ?? 'unlisted') : 'closed';
  }

  history(task: Task): Promise<History> {
    return this.#about(task.id, (repo, number) =>
      repo.notes(number).history(repo.issues.revision, async () => historyOf(repo, await this.#issue(number))),
    );
  }

  async withoutPolling<T>(id: string, read: () => Promise<T>): Promise<{ value: T; isDue: boolean }> {
    const { reads } = this.#repo.notes(numberOf(id));
    const polls = { isDue: false };
    reads.withoutPolling = polls;
    try {
      return { value: await read(), isDue: polls.isDue };
    } finally {
      reads.withoutPolling = undefined;
    }
  }

  readClosed(id: string): Promise<TaskPast | undefined> {
    return this.#about(id, async (repo, number) => {
      const issue = repo.issues.known(number) ?? (await repo.issues.read(number));
      return issue && { task: nameOf(issue), history: await historyOf(repo, issue) };
    });
  }

  blockers(task: Task): Promise<string[]> {
    return this.#about(task.id, async (repo, number) =>
      blockersOf(repo, await this.#issue(number), this.#options.policy),
    );
  }

  parents(task: Task): Promise<Parent[]> {
    return this.#about(task.id, async (repo, number) => parentsOf(repo, await this.#issue(number)));
  }

  context(task: Task, folder: string): Promise<TaskContext> {
    return this.#about(task.id, async (repo, number) =>
      contextOf(repo, await this.#issue(number), folder, this.#options.token),
    );
  }

  async pull(number: number): Promise<PullRequest | undefined> {
    const pull = await unless([404, 410], this.#repo.client.get(`${this.#repo.path}/pulls/${number}`, Pull));
    return pull && pullRequestOf(pull);
  }

  async deliveryProblem(): Promise<string | undefined> {
    const { forge, client, name } = this.#repo;
    if (this.#mayDeliver || !forge.narrowTokens?.test(this.#options.token)) return undefined;
    const problem = await creationProblem(client, name, 'pulls');
    this.#mayDeliver = !problem;
    return problem;
  }

  claim(task: Task, claim: Claim): Promise<ClaimResult> {
    return this.#about(task.id, (repo, number) => claimIssue(repo, number, task, claim));
  }

  renew(id: string, expiresAt: string): Promise<void> {
    return this.#about(id, (repo, number) => renewLease(repo, number, expiresAt));
  }

  holds(id: string, claim: Claim): Promise<boolean> {
    return this.#about(id, (repo, number) => isStillClaimed(repo, number, claim));
  }

  abandon(id: string, claim: Claim, reason: string, words?: LastWords): Promise<void> {
    return this.#about(id, (repo, number) => abandonIssue(repo, number, claim, reason, words));
  }

  deliver(id: string, delivery: Delivery): Promise<PullLink> {
    return this.#about(id, (repo, number) => deliverBranch(repo, number, delivery));
  }

  record(id: string, change: Change): Promise<'recorded' | 'void'> {
    return this.#about(id, (repo, number) => recordChange(repo, number, change));
  }

  async create(task: NewTask): Promise<Pick<Task, 'id' | 'ref' | 'url'> & { duplicate?: boolean }> {
    const rival = task.key && (await unfinishedUnder(this.#repo, task.key));
    if (rival) return { ...nameOf(rival), duplicate: true };
    return nameOf(await createIssue(this.#repo, task).finally(() => this.#repo.notes('new').save()));
  }

  arrange(id: string, wanted: Arrangement): Promise<void> {
    return this.#about(id, async (repo, number) => arrangeIssue(repo, await this.#issue(number), wanted));
  }

  cancel(task: Task, op: string): Promise<void> {
    return this.#about(task.id, (repo, number) => cancelIssue(repo, number, task, op));
  }

  reply(id: string, text: string, op: string): Promise<void> {
    return this.#about(id, async (repo, number) => {
      if (text.length > BODY_LIMIT)
        throw new Refusal(`A comment holds ${BODY_LIMIT} characters at most. Shorten the reply.`);
      const thread = await freshThread(repo, number);
      if (!thread) throw new Refusal(`${repo.name} has no issue #${number}.`);
      await postOnce(repo, thread, [markedPost('reply', op, repo.filter(text))]);
    });
  }

  announce(id: string, text: string, op: string): Promise<void> {
    return this.#about(id, async (repo, number) => {
      const thread = await freshThread(repo, number);
      if (thread) await postOnce(repo, thread, answerPosts(op, repo.filter(text)));
    });
  }

  quota(): InstanceRow['quota'] {
    return this.#repo.client.budget.quota();
  }

  close(): void {
    this.#repo.client.budget.pollers.delete(this);
  }

  /** Saves what the work learnt about the task, whether it succeeds or not. */
  async #about<T>(id: string, work: (repo: Repository, number: number) => Promise<T>): Promise<T> {
    const number = numberOf(id);
    try {
      return await work(this.#repo, number);
    } finally {
      this.#repo.notes(number).save();
    }
  }

  async #taskOf(issue: Issue): Promise<Task | undefined> {
    let task = taskOf(issue);
    if (task && choiceLabelsOf(issue).length > 0)
      task = { ...task, ...(await this.#about(task.id, (repo) => trustedChoice(repo, issue))) };
    if (!task || !isQueuedAndBlocked(issue.labels)) return task;
    const { state = task.state } = await this.#about(task.id, (repo) => threadOf(repo, issue));
    return { ...task, state };
  }

  async #issue(number: number): Promise<Issue> {
    const { issues, name } = this.#repo;
    const issue = issues.known(number) ?? (await issues.read(number));
    if (!issue) throw new Refusal(`${name} has no issue #${number}.`);
    return issue;
  }
}

function numberOf(id: string): number {
  if (!/^#?\d{1,9}$/.test(id)) throw new Refusal(`"${id}" is not an issue number, such as 212.`);
  return Number(id.replace('#', ''));
}
