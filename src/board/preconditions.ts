import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { Refusal } from '../text/errors.ts';
import { head } from '../text/words.ts';
import { ineligibility, sameName, USER } from '../workflow/reviewers.ts';
import { reaches } from '../workflow/task.ts';
import { type Agent, modelProblem } from './agents.ts';
import { isSigned, readPaper, reviewProblem, reviewStamp, signature } from './documents.ts';
import { type Action, MOVES, type Role } from './moves.ts';
import { type Facts, hasExpired, type Params } from './state.ts';
import { type BoardTask, readTask, unmetDependencies } from './tasks.ts';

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
type Gate = (attempt: Attempt) => string | Refusal | undefined | false;

const GATES: Partial<Record<Action, Gate[]>> = {
  activate: [({ task }) => task.standing.passed && 'it has been through review, so the move is approve'],
  claim: [({ task, agent }) => unfitness(task, agent), dependenciesDone],
  renew: [notPaused],
  submit: [notPaused, sameModel, progressSigned, outputsExist, evidenceGiven],
  block: [obstacleNamed],
  review: [({ task, agent, params }) => reviewerProblem(task, agent, params.model ?? ''), reviewWritten],
  approve: [reviewPassed],
  decline: [reviewPassed],
  requeue: [
    ({ task, agent }) => task.standing.status === 'dlq' && agent.name !== USER && 'only user takes a task out of dlq',
  ],
  pause: [({ task }) => task.standing.idle === 'paused' && 'it is paused already'],
  resume: [({ task }) => !task.standing.idle && 'it is not paused'],
  sweep: [({ task, now }) => !hasExpired(task.standing, now) && 'its lease has not expired'],
  cancel: [
    ({ task, agent }) =>
      task.standing.status !== 'open' && agent.name !== USER && 'only user cancels a task that is not open',
  ],
  supersede: [replacementExists],
};

/** Throws a refusal that names the first closed gate. Returns what the event should keep of what the gates saw. */
export function passGates(attempt: Attempt): Facts | undefined {
  for (const gate of [inState, inRole, realModel, ...(GATES[attempt.action] ?? [])]) {
    const closed = gate(attempt);
    if (closed) throw typeof closed === 'string' ? refusal(attempt, closed) : closed;
  }
  const { task, action } = attempt;
  if (action === 'submit') return { staleReview: reviewStamp(task) };
  const paper = action === 'review' ? 'REVIEW.md' : action === 'block' ? 'BLOCKED.md' : undefined;
  const text = paper && readPaper(task, paper)?.trim();
  return text ? { text: head(text, LONGEST_FACT) } : undefined;
}

/** Why this agent may not execute the task. */
export function unfitness({ contract }: BoardTask, agent: Agent): string | undefined {
  const lacking = contract.requiredCaps.filter((cap) => !agent.caps.includes(cap));
  if (lacking.length > 0) return `${agent.name} lacks the capability ${lacking.join(', ')} in agents.json`;
  if (reaches(agent.max_execute_level, contract.complexity)) return undefined;
  return `${agent.name} executes up to ${agent.max_execute_level} in agents.json, and the task is ${contract.complexity}`;
}

export function reviewerProblem({ standing, contract }: BoardTask, agent: Agent, model: string): string | undefined {
  if (!standing.executor) return 'nobody has worked on it';
  const level = contract.complexity;
  return ineligibility(
    { ...standing.executor, level },
    { name: agent.name, model, level: agent.max_review_level },
    level,
  );
}

function refusal({ task, action }: Attempt, reason: string, exitCode?: number): Refusal {
  return new Refusal(`Cannot ${action} ${task.id}: ${reason}.`, exitCode);
}

function inState(attempt: Attempt): ReturnType<Gate> {
  const { standing } = attempt.task;
  const { from } = MOVES[attempt.action];
  if (from.includes(standing.status)) return undefined;
  if (attempt.action !== 'claim' || !['claimed', 'awaiting_review'].includes(standing.status)) {
    return `it is ${standing.status}, and must be ${from.join(' or ')}`;
  }
  const hint = hasExpired(standing, attempt.now) ? ', whose lease has expired: run `ccloop board sweep`' : '';
  return refusal(attempt, `it is already taken by ${standing.executor?.name}${hint}`, TAKEN);
}

function inRole({ task, action, agent }: Attempt): ReturnType<Gate> {
  const holders: Record<Role, string | undefined> = {
    agent: agent.name,
    executor: task.standing.executor?.name,
    creator: task.contract.createdBy,
    user: USER,
  };
  const { by } = MOVES[action];
  if (by.some((role) => sameName(holders[role] ?? '', agent.name))) return undefined;
  const named = by.map((role) => (role === 'user' ? role : `the ${role} (${holders[role] ?? 'none'})`));
  return `only ${named.join(' or ')} may, not ${agent.name}`;
}

/** Sweeping is clockwork, and has no model behind it. */
function realModel({ action, agent, params }: Attempt): ReturnType<Gate> {
  return action !== 'sweep' && modelProblem(agent, params.model ?? '');
}

function dependenciesDone(attempt: Attempt): ReturnType<Gate> {
  const unmet = unmetDependencies(attempt.task, (id) => readTask(attempt.root, id));
  return unmet.length > 0 && refusal(attempt, `it has unmet dependencies (${unmet.join('; ')})`, UNMET_DEPENDENCIES);
}

function notPaused({ task }: Attempt): ReturnType<Gate> {
  return task.standing.idle === 'paused' && 'it is paused, so resume it first';
}

function sameModel({ task, params }: Attempt): ReturnType<Gate> {
  const claimed = task.standing.executor?.model ?? '';
  if (sameName(claimed, params.model ?? '')) return undefined;
  return `it was claimed with the model ${claimed}, which must also submit it; to change models, requeue it and claim it again`;
}

function progressSigned({ task, agent, params }: Attempt): ReturnType<Gate> {
  const signer = { name: agent.name, model: params.model ?? '' };
  if (isSigned(readPaper(task, 'PROGRESS.md') ?? '', signer)) return undefined;
  return `${resolve(task.dir, 'PROGRESS.md')} needs a line signed [${signature(signer)}]`;
}

function outputsExist({ task, params }: Attempt): ReturnType<Gate> {
  const refs = params.outputRefs ?? [];
  if (refs.length === 0) return 'give --output-ref, a path from the task folder such as output/result.txt';
  const missing = refs.find((ref) => !ref.trim() || !existsSync(resolve(task.dir, ref)));
  return missing !== undefined && `the output ${JSON.stringify(missing)} does not exist in ${task.dir}`;
}

function evidenceGiven({ params }: Attempt): ReturnType<Gate> {
  return !params.evidenceRefs?.some((ref) => ref.trim()) && 'give --evidence-ref, such as cat:output/result.txt';
}

function obstacleNamed({ task, agent, params }: Attempt): ReturnType<Gate> {
  if (params.reason?.trim()) return undefined;
  const text = head(readPaper(task, 'BLOCKED.md')?.trim() ?? '', LONGEST_FACT);
  if (!text) return 'write BLOCKED.md or give --reason';
  const writer = task.trail.find(({ action, facts }) => action === 'block' && facts.text === text)?.actor;
  return writer && writer !== agent.name && `BLOCKED.md is from ${writer}: write it anew or give --reason`;
}

function reviewWritten({ task, agent, params }: Attempt): ReturnType<Gate> {
  if (!params.result) return 'give --result pass or --result fail';
  const review = readPaper(task, 'REVIEW.md');
  const template = `\`ccloop board template --task ${task.id}\``;
  if (review === undefined) return `write ${resolve(task.dir, 'REVIEW.md')} first, from ${template}`;
  if (reviewStamp(task) === task.trail.findLast(({ action }) => action === 'submit')?.facts.staleReview) {
    return `REVIEW.md is from an earlier submission: write a new one, from ${template}`;
  }
  return reviewProblem(review, task, { name: agent.name, model: params.model ?? '' }, params.result);
}

function reviewPassed({ task }: Attempt): ReturnType<Gate> {
  return !task.standing.passed && 'it has not passed a review; to let work on it begin, the move is activate';
}

function replacementExists({ root, task, params }: Attempt): ReturnType<Gate> {
  const id = params.replacementTask;
  if (id === undefined || id === task.id) return 'give --replacement-task, the id of another task';
  return !readTask(root, id)?.task && `the replacement ${id} is not on the board`;
}
