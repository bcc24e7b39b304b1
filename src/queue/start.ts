import { promptFileProblem } from '../config/prompt-file.ts';
import type { InstanceContext } from '../instances/context.ts';
import type { ContextLoader } from '../instances/context-loader.ts';
import { baseBranchOf } from '../merging/foundation.ts';
import type { RunManager } from '../runs/run-manager.ts';
import { SECOND } from '../text/time.ts';
import { kindOf, type Task } from '../workflow/task.ts';
import { delivers } from '../workflow/task-kinds.ts';
import { PUSH_FIX } from '../workspace/push.ts';
import { type Plan, setUpAndBegin } from './begin-run.ts';
import { type Blocker, held, type Ready } from './preconditions.ts';

const ANSWERS_HOLD = 15 * SECOND;

/** Fetches and tries the push before a start. Each may take a second, so tasks that start together share the answers. */
export class Starter {
  readonly #loader: ContextLoader;
  readonly #manager: RunManager;
  #hasFetched = false;
  /** These two are made anew when the login changes. */
  #mayDeliver?: Pick<InstanceContext, 'tracker' | 'workspace'> & { at: number };

  constructor(loader: ContextLoader, manager: RunManager) {
    this.#loader = loader;
    this.#manager = manager;
  }

  /** The tasks were listed again. Whatever was pushed before one was queued must be in its base. */
  forgetFetch(): void {
    this.#hasFetched = false;
  }

  /** The slow parts come before the account, so that a remote that hangs keeps nobody else from it. */
  async start(plan: Plan, ready: Ready): Promise<Blocker | undefined> {
    const context = await this.#fetchFor(plan);
    // After the fetch, which may have brought the file.
    const hold = (await heldByPromptFile(context, plan, ready)) ?? (await this.#checkDelivery(context, plan));
    return hold ?? setUpAndBegin(context, this.#manager, plan, ready);
  }

  async #fetchFor(plan: Plan): Promise<InstanceContext> {
    const context = await this.#loader.current();
    // What the tracker says of other branches may be newer than the last fetch.
    if (this.#hasFetched && isRecent(this.#loader.fetchedAt) && (await startsAfresh(context, plan))) return context;
    const fetched = await this.#loader.fetch(plan.history.pull?.base);
    this.#hasFetched = true;
    return fetched;
  }

  async #checkDelivery(context: InstanceContext, { task, step }: Plan): Promise<Blocker | undefined> {
    const [{ tracker, workspace }, last] = [context, this.#mayDeliver];
    if (step.role === 'reviewer' || delivers(kindOf(task), 'report')) return undefined;
    if (last?.tracker === tracker && last.workspace === workspace && isRecent(last.at)) return undefined;
    const blocker = await checkDelivery(context, task, await baseBranchOf(context));
    this.#mayDeliver = blocker ? undefined : { tracker, workspace, at: Date.now() };
    return blocker;
  }
}

function isRecent(time: number): boolean {
  return Date.now() - time < ANSWERS_HOLD;
}

async function startsAfresh({ tracker }: InstanceContext, { task, history }: Plan): Promise<boolean> {
  const isNew = task.state === 'todo' && !history.branch && !history.pull && !history.stack;
  return isNew && (await tracker.parents(task)).length === 0;
}

/** What would fail after the claim, and can be told only after a fetch. */
async function checkDelivery(
  { workspace, tracker }: InstanceContext,
  task: Task,
  base: string,
): Promise<Blocker | undefined> {
  const refused = await workspace.pushProblem(task.id, base);
  const problem = refused ? `${refused} ${PUSH_FIX}` : await tracker.deliveryProblem?.();
  return problem ? held(problem) : undefined;
}

export async function heldByPromptFile(
  context: InstanceContext,
  plan: Plan,
  ready: Ready,
): Promise<Blocker | undefined> {
  const reason = ready.agent && plan.step.role === 'author' ? await promptFileProblem(context) : undefined;
  return reason ? held(reason) : undefined;
}
