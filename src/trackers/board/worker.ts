import { knownAgent, readAgents, saveAgent, standardProfile } from '../../board/agents.ts';
import { reviewerProblem } from '../../board/gates.ts';
import type { BoardTask } from '../../board/tasks.ts';
import type { Party } from '../../workflow/change.ts';
import { Refusal } from '../../workflow/errors.ts';
import { familyOf } from '../../workflow/reviewers.ts';

/** Who works the board for one instance. */
export interface Parties {
  worker: Party;
  reviewer?: Party;
}

/** Makes the board if need be. An agent that it knows keeps the user's edits, and only gains the party's model family. */
export async function registerWorker(root: string, { name, model, level }: Party): Promise<void> {
  const family = familyOf(model);
  await saveAgent(root, name, (present) => {
    if (!present) return standardProfile(name, level, [family]);
    const families = present.model_families;
    return families.length === 0 ? present : { ...present, model_families: [...families, family] };
  });
}

/** Refuses before a review is paid for whose verdict the board would not take. */
export function checkReviewer(root: string, task: BoardTask, { reviewer }: Parties): void {
  const problem = reviewer && reviewerProblem(task, knownAgent(readAgents(root), reviewer.name), reviewer.model);
  if (problem) throw new Refusal(`By the board's agents.json, ${problem}.`);
}
