import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Refusal } from '../text/errors.ts';
import { head } from '../text/words.ts';
import { familyOf, sameName, USER } from '../workflow/reviewers.ts';
import { reaches } from '../workflow/task.ts';
import { type Agent, knownAgent, modelProblem, readAgents } from './agents.ts';
import { isAddress, isSigned, readDocument, reviewProblem, reviewStamp, signature } from './documents.ts';
import { executorProblem, reviewerProblem, reviewerRoleProblem, reviewLevelOf } from './eligibility.ts';
import { type Action, MOVES, type Role } from './moves.ts';
import { type Facts, hasExpired, type Params } from './state.ts';
import { type BoardTask, isDelivered, readTask, unmetDependencies } from './tasks.ts';

export const TAKEN = 3;
const UNMET_DEPENDENCIES = 4;
const LONGEST_FACT = 20_000;

export interface Attempt {
  root: string;
  task: BoardTask;
  action: Action;
  agent: Agent;
  params: Params;
  now: number;
}

/** Says why the attempt may not pass, as a sentence or as a refusal with its own exit code. */
type Precondition = (attempt: Attempt) => string | Refusal | undefined | false;

const PRECONDITIONS: Partial<Record<Action, Precondition[]>> = {
  activate: [({ task }) => task.state.passed && 'it has been through review, so the move is approve'],
  claim: [({ task, agent, params }) => executorProblem(task, agent, params.model), dependenciesDone],
  renew: [notPaused],
  submit: [notPaused, sameModel, progressSigned, outputsExist, evidenceGiven],
  block: [obstacleNamed],
  review: [({ task, agent, params }) => reviewerProblem(task, agent, params.model ?? ''), reviewWritten],
  'authorize-reviewer': [authorizationFits],
  approve: [reviewPassed],
  decline: [reviewPassed],
  requeue: [
    ({ task, agent }) => task.state.status === 'dlq' && agent.name !== USER && 'only user takes a task out of dlq',
  ],
  pause: [({ task }) => task.state.idle === 'paused' && 'it is paused already'],
  resume: [({ task }) => !task.state.idle && 'it is not paused'],
  sweep: [({ task, now }) => !hasExpired(task.state, now) && 'its lease has not expired'],
  cancel: [
    ({ task, agent }) =>
      task.state.status !== 'open' && agent.name !== USER && 'only user cancels a task that is not open',
  ],
  supersede: [replacementExists],
};

/** Throws a refusal that names the first unmet precondition. Returns what the event should keep of what was checked. */
export function checkPreconditions(attempt: Attempt): Facts | undefined {
  for (const precondition of [inState, inRole, realModel, ...(PRECONDITIONS[attempt.action] ?? [])]) {
    const problem = precondition(attempt);
    if (problem) throw typeof problem === 'string' ? refusal(attempt, problem) : problem;
  }
  const { task, action } = attempt;
  if (action === 'submit') return { staleReview: reviewStamp(task.dir) };
  const document = action === 'review' ? 'REVIEW.md' : action === 'block' ? 'BLOCKED.md' : undefined;
  const text = document && readDocument(task, document)?.trim();
  return text ? { text: head(text, LONGEST_FACT) } : undefined;
}

function refusal({ task, action }: Attempt, reason: string, exitCode?: number): Refusal {
  return new Refusal(`Cannot ${action} ${task.id}: ${reason}.`, exitCode);
}

function inState(attempt: Attempt): ReturnType<Precondition> {
  const { state } = attempt.task;
  const { from } = MOVES[attempt.action];
  if (from.includes(state.status)) return undefined;
  if (attempt.action !== 'claim' || !['claimed', 'awaiting_review'].includes(state.status)) {
    return `it is ${state.status}, and must be ${from.join(' or ')}`;
  }
  const hint = hasExpired(state, attempt.now) ? ', whose lease has expired: run `ccloop board sweep`' : '';
  return refusal(attempt, `it is already taken by ${state.executor?.name}${hint}`, TAKEN);
}

function inRole({ task, action, agent }: Attempt): ReturnType<Precondition> {
  const holders: Record<Role, string | undefined> = {
    agent: agent.name,
    executor: task.state.executor?.name,
    creator: task.contract.createdBy,
    user: USER,
  };
  const { by } = MOVES[action];
  if (by.some((role) => sameName(holders[role] ?? '', agent.name))) return undefined;
  const named = by.map((role) => (role === 'user' ? role : `the ${role} (${holders[role] ?? 'none'})`));
  return `only ${named.join(' or ')} may, not ${agent.name}`;
}

/** Sweeping is automatic, and has no model behind it. A creator need not name one to cancel. */
function realModel({ action, agent, params }: Attempt): ReturnType<Precondition> {
  const needsNone = action === 'sweep' || (action === 'cancel' && params.model === undefined);
  return !needsNone && modelProblem(agent, params.model ?? '');
}

function dependenciesDone(attempt: Attempt): ReturnType<Precondition> {
  const isWorker = attempt.params.op !== undefined;
  const unmet = unmetDependencies(attempt.task, (id) => readTask(attempt.root, id), isWorker ? isDelivered : undefined);
  return unmet.length > 0 && refusal(attempt, `it has unmet dependencies (${unmet.join('; ')})`, UNMET_DEPENDENCIES);
}

function notPaused({ task }: Attempt): ReturnType<Precondition> {
  return task.state.idle === 'paused' && 'it is paused, so resume it first';
}

function sameModel({ task, params }: Attempt): ReturnType<Precondition> {
  const claimed = task.state.executor?.model ?? '';
  if (sameName(claimed, params.model ?? '')) return undefined;
  return `it was claimed with the model ${claimed}, which must also submit it; to change models, requeue it and claim it again`;
}

function progressSigned({ task, agent, params }: Attempt): ReturnType<Precondition> {
  const signer = { name: agent.name, model: params.model ?? '' };
  if (isSigned(readDocument(task, 'PROGRESS.md') ?? '', signer)) return undefined;
  return `${resolve(task.dir, 'PROGRESS.md')} needs a line signed [${signature(signer)}] or 执行端：${signature(signer)}`;
}

function outputsExist({ task, params }: Attempt): ReturnType<Precondition> {
  const refs = params.outputRefs ?? [];
  if (refs.length === 0) return 'give --output-ref, a path from the task folder such as output/result.txt';
  const missing = refs.find((ref) => !ref.trim() || !(isAddress(ref) || existsSync(resolve(task.dir, ref))));
  return missing !== undefined && `the output ${JSON.stringify(missing)} does not exist in ${task.dir}`;
}

function evidenceGiven({ params }: Attempt): ReturnType<Precondition> {
  return !params.evidenceRefs?.some((ref) => ref.trim()) && 'give --evidence-ref, such as cat:output/result.txt';
}

function obstacleNamed({ task, agent, params }: Attempt): ReturnType<Precondition> {
  if (params.reason?.trim()) return undefined;
  const text = head(readDocument(task, 'BLOCKED.md')?.trim() ?? '', LONGEST_FACT);
  if (!text) return 'write BLOCKED.md or give --reason';
  const writer = task.trail.find(({ action, facts }) => action === 'block' && facts.text === text)?.actor;
  return writer && writer !== agent.name && `BLOCKED.md is from ${writer}: write it anew or give --reason`;
}

function reviewWritten({ task, agent, params }: Attempt): ReturnType<Precondition> {
  if (!params.result) return 'give --result pass or --result fail';
  const review = readDocument(task, 'REVIEW.md');
  const template = `\`ccloop board template --task ${task.id}\``;
  if (review === undefined) return `write ${resolve(task.dir, 'REVIEW.md')} first, from ${template}`;
  if (reviewStamp(task.dir) === task.trail.findLast(({ action }) => action === 'submit')?.facts.staleReview) {
    return `REVIEW.md is from an earlier submission: write a new one, from ${template}`;
  }
  return reviewProblem(review, task, { name: agent.name, model: params.model ?? '' }, params.result);
}

/** An authorization lifts the reviewer's level, and no other rule. */
function authorizationFits({ root, task, params }: Attempt): ReturnType<Precondition> {
  const { reviewer, reviewerModel: model, reviewerFamily, requestedMaxLevel } = params;
  if (!reviewer || !model) return 'give --reviewer and --reviewer-model';
  if (!params.reason?.trim() || !params.approvalEvidence?.trim()) return 'give --reason and --approval-evidence';
  if (reviewerFamily && familyOf(reviewerFamily) !== familyOf(model))
    return `${model} is not of the family ${reviewerFamily}`;
  const needed = reviewLevelOf(task);
  if (!reaches(requestedMaxLevel ?? needed, needed))
    return `its review needs ${needed}, more than --requested-max-level`;
  const agent = knownAgent(readAgents(root), reviewer);
  const once = { ...task, state: { ...task.state, authorized: { name: agent.name, model } } };
  return (
    modelProblem(agent, model) ??
    (task.state.executor ? reviewerProblem(once, agent, model) : reviewerRoleProblem(task, agent.name, model))
  );
}

function reviewPassed({ task }: Attempt): ReturnType<Precondition> {
  return !task.state.passed && 'it has not passed a review; to let work on it begin, the move is activate';
}

function replacementExists({ root, task, params }: Attempt): ReturnType<Precondition> {
  const id = params.replacementTask;
  if (id === undefined || id === task.id) return 'give --replacement-task, the id of another task';
  return !readTask(root, id)?.task && `the replacement ${id} is not on the board`;
}
