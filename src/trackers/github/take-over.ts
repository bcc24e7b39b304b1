// What becomes of each issue that an AI Dispatcher worker has in flight, when init adopts that worker.
import { cacheDir } from '../../storage/state-dir.ts';
import type { Change } from '../../workflow/change.ts';
import type { History } from '../../workflow/history.ts';
import type { TaskState } from '../../workflow/task.ts';
import { Budgets } from '../forge/budget.ts';
import { readDependencies } from '../forge/dependencies.ts';
import { deliversCommits, dispatcherBranch, pullOfBranch } from '../forge/dispatcher-work.ts';
import { historyOf } from '../forge/history.ts';
import { stateOf } from '../forge/labels.ts';
import { pullActivity } from '../forge/pull-activity.ts';
import { recordChange } from '../forge/record.ts';
import { Repository } from '../forge/repository.ts';
import type { Issue } from '../forge/shapes.ts';
import { threadOf } from '../forge/thread.ts';
import type { InFlight, TrackerInit } from '../row.ts';
import { findToken } from '../token.ts';
import { GITHUB } from './forge.ts';
import { TOKEN_SOURCE } from './token.ts';

type Fate = Omit<InFlight, 'ref'>;

interface Found {
  repo: Repository;
  issue: Issue;
  state: TaskState;
  history: History;
  /** The workdir's. */
  branches: string[];
}

export async function issuesInFlight(name: string, init: TrackerInit, branches: string[]): Promise<InFlight[]> {
  const { settings, stateDir } = init.target;
  const repo = new Repository({
    forge: GITHUB,
    repo: name,
    apiUrl: settings.GITHUB_API_URL,
    token: (await findToken(TOKEN_SOURCE, settings, init.env)).value,
    budgets: new Budgets(),
    env: init.env,
    worker: init.worker.name,
    trustedUsers: settings.TRUSTED_USERS,
    cacheDir: cacheDir(stateDir),
    readOnly: true,
    filter: (text) => text,
  });
  const inFlight: InFlight[] = [];
  for (const issue of await repo.issues.list()) {
    const state = stateOf(issue.labels);
    if (!state || state === 'todo') continue;
    const fate = await fateOf({ repo, issue, state, history: await historyOf(repo, issue), branches });
    inFlight.push({ ...fate, ref: `#${issue.number}, ai-${state}` });
  }
  return inFlight;
}

async function fateOf(found: Found): Promise<Fate> {
  const { repo, state, history } = found;
  if (state === 'blocked') return fateOfBlocked(found);
  if (!history.owner) return fateOfOwnerless(found);
  if (history.owner !== repo.worker) return { fate: `waits for ${history.owner}; move that worker over too` };
  return { fate: howItGoesOn(state, history.branch, history.pull?.number), branch: history.branch };
}

/** AI Dispatcher lifted the label once the dependencies were met, so ccloop takes the block for its own. */
function fateOfBlocked(found: Found): Fate {
  const fate = 'is released when its dependencies are met';
  if (found.history.blockedByCcloop) return { fate };
  const written = readDependencies(found.issue.body);
  if (Array.isArray(written) && written.length === 0)
    return { fate: 'names no dependency, so it stays until you unblock it' };
  return { fate, takeOver: recording(found, { cause: 'blocked', summary: 'Blocked until its dependencies are met.' }) };
}

/** AI Dispatcher worked in the workdir itself, so a branch there shows whose issue it is. */
async function fateOfOwnerless(found: Found): Promise<Fate> {
  const { repo, issue, state, history, branches } = found;
  if (state === 'stuck') return { fate: 'stays until you reopen it' };
  const branch = dispatcherBranch(issue);
  if ((state !== 'paused' && state !== 'review') || !deliversCommits(issue) || !branches.includes(branch)) {
    return { fate: 'has no claim that ccloop can read, and is left alone; reopen it to start afresh' };
  }
  const pull = await pullOfBranch(repo, issue, branch);
  const onPull = pull && (await pullActivity(repo, await threadOf(repo, issue), pull.number));
  const said = [...history.comments, ...(onPull?.comments ?? [])].filter(({ source }) => source !== 'checks');
  const takeOver = recording(found, {
    cause: state === 'paused' ? 'interrupted' : 'delivered',
    summary: `${repo.worker} has taken this over from AI Dispatcher.`,
    text: state === 'review' ? 'If an earlier comment still needs an answer, ask again.' : undefined,
    branch,
    pull: pull && { number: pull.number, url: pull.html_url },
    answered: said.map(({ id }) => id),
  });
  return { fate: howItGoesOn(state, branch, pull?.number), branch, takeOver };
}

function howItGoesOn(state: TaskState, branch?: string, pull?: number): string {
  const work = [branch, pull && `pull request #${pull}`].filter(Boolean).join(' and ');
  const from = work && ` from ${work}`;
  if (state === 'paused') return `is resumed${from}`;
  if (state === 'review') return `goes on${from} when a new comment asks for it`;
  if (state === 'running') return `is queued again when its claim expires, and goes on${from}`;
  return branch ? `stays until you reopen it, or unpause it to go on${from}` : 'stays until you reopen it';
}

/** A comment that leaves the issue's state as it is. */
function recording({ repo, issue, state, history }: Found, said: Omit<Change, 'op' | 'round' | 'from' | 'to'>) {
  const change = { ...said, op: `take-over-${history.round}`, round: history.round, from: state, to: state };
  return async (): Promise<void> => void (await recordChange(repo, issue.number, change));
}
