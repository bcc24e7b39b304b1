import { findAgent, readAgents, saveAgent, standardProfile } from '../../board/agents.ts';
import { reviewerProblem } from '../../board/eligibility.ts';
import type { BoardTask } from '../../board/tasks.ts';
import type { AgentIdentity } from '../../workflow/change.ts';
import { familyOf } from '../../workflow/reviewers.ts';

/** Who works the board for one instance. */
export interface Identities {
  worker: AgentIdentity;
  reviewer?: AgentIdentity;
}

/** Makes the board if need be. An agent that it knows keeps the user's edits, and only gains the worker's model family. */
export async function registerWorker(root: string, { name, model, level }: AgentIdentity): Promise<void> {
  const family = familyOf(model);
  await saveAgent(root, name, (present) => {
    if (!present) return standardProfile(name, level, [family]);
    const families = present.model_families;
    return families.length === 0 ? present : { ...present, model_families: [...families, family] };
  });
}

/** Why the board would not take this reviewer's verdict, so that no such review is paid for. */
export function objectionToReviewer(root: string, task: BoardTask, { reviewer }: Identities): string | undefined {
  const agent = reviewer && findAgent(readAgents(root), reviewer.name);
  const problem = reviewer && agent && reviewerProblem(task, agent, reviewer.model);
  return problem && `by the board's agents.json, ${problem}`;
}
