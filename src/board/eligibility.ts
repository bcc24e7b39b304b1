// Which agent may execute a task, and which may review it.
import { familiesOf, familyOf, ineligibility, sameName, USER } from '../workflow/reviewers.ts';
import { type Level, reaches } from '../workflow/task.ts';
import { type Agent, levelWith } from './agents.ts';
import type { BoardTask } from './tasks.ts';

/** Why this agent may not execute the task. */
export function executorProblem({ contract, roles, state }: BoardTask, agent: Agent, model = ''): string | undefined {
  if (contract.type === 'tracking') return 'it is a tracking task, which nobody claims';
  if (state.held) return 'user holds it';
  if (roles.fault) return roles.fault;
  if (roles.executor && !sameName(roles.executor, agent.name)) return `locked_executor keeps it for ${roles.executor}`;
  const lacking = contract.requiredCaps.filter((cap) => !agent.caps.includes(cap));
  if (lacking.length > 0) return `${agent.name} lacks the capability ${lacking.join(', ')} in agents.json`;
  const level = levelWith(agent, model) ?? agent.max_execute_level;
  if (reaches(level, contract.complexity)) return undefined;
  return `${agent.name} executes up to ${level} in agents.json, and the task is ${contract.complexity}`;
}

export function reviewerProblem(task: BoardTask, agent: Agent, model: string): string | undefined {
  const { executor, authorized } = task.state;
  if (!executor) return 'nobody has worked on it';
  const needed = reviewLevelOf(task);
  const isAuthorized = authorized && sameName(authorized.name, agent.name) && sameName(authorized.model, model);
  const level = isAuthorized ? needed : (levelWith(agent, model) ?? agent.max_review_level);
  const problem = ineligibility(
    { ...executor, level },
    { name: agent.name, model, level },
    task.contract.complexity,
    modelsOf(task),
  );
  if (problem || agent.name === USER) return problem;
  return (
    reviewerRoleProblem(task, agent.name, model) ??
    (reaches(level, needed) ? undefined : `${agent.name} reviews up to ${level}, and min_reviewer_level is ${needed}`)
  );
}

export function reviewLevelOf({ contract, roles: { reviewLevel } }: BoardTask): Level {
  return reviewLevel && reaches(reviewLevel, contract.complexity) ? reviewLevel : contract.complexity;
}

export function reviewerRoleProblem(task: BoardTask, name: string, model: string): string | undefined {
  const { roles, state } = task;
  if (roles.reviewer && !sameName(roles.reviewer, name)) return `locked_reviewer keeps it for ${roles.reviewer}`;
  if (roles.forbiddenReviewers.some((other) => sameName(other, name))) return `forbidden_reviewers names ${name}`;
  const family = familyOf(model);
  if (!roles.needsOtherFamily || !state.executor || !familiesOf(state.executor, modelsOf(task)).includes(family))
    return undefined;
  return `require_hetero_model asks for another model family, and both are ${family}`;
}

/** A ccloop worker claims under the model in its settings, and says with each result which one ran. */
function modelsOf({ trail, state }: BoardTask): string[] {
  const own = trail.filter(({ seq, actor }) => seq >= state.life && sameName(actor, state.executor?.name ?? ''));
  return own.flatMap(({ params }) => params.change?.model ?? []);
}
