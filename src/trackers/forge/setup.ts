import * as z from 'zod';
import { LEVELS } from '../../workflow/task.ts';
import { KINDS, TASK_KINDS } from '../../workflow/task-kinds.ts';
import type { ForgeClient } from './client.ts';
import { hasStatus, unless } from './failure.ts';
import { HOLD_LABEL, hasLabel, kindLabel, priorityLabel, stateLabel } from './labels.ts';
import { Label } from './shapes.ts';

export const LABELS = [
  { name: stateLabel('todo'), color: '0e8a16', description: 'Queued for ccloop' },
  { name: stateLabel('blocked'), color: 'd93f0b', description: 'A dependency is unmet' },
  { name: stateLabel('running'), color: '1d76db', description: 'A worker has it' },
  { name: stateLabel('paused'), color: 'fbca04', description: 'Interrupted with progress; its worker continues it' },
  { name: stateLabel('verifying'), color: '006b75', description: 'With an independent reviewer' },
  { name: stateLabel('review'), color: '5319e7', description: 'Delivered; waits for a person' },
  { name: stateLabel('question'), color: 'd876e3', description: 'The agent has asked something; reply to go on' },
  { name: stateLabel('stuck'), color: 'b60205', description: 'No stable result; waits for a person' },
  ...KINDS.map((kind) => ({ name: kindLabel(kind), color: 'c5def5', description: TASK_KINDS[kind].label })),
  { name: priorityLabel('urgent'), color: 'b60205', description: 'Goes ahead even of those with high priority' },
  { name: priorityLabel('high'), color: 'e99695', description: 'Goes ahead of other queued issues' },
  { name: priorityLabel('low'), color: 'f9d0c4', description: 'Goes after other queued issues' },
  { name: HOLD_LABEL, color: 'fbca04', description: 'Keeps a queued issue from starting' },
  ...LEVELS.map((level) => ({
    name: `ai-level:${level}`,
    color: 'ededed',
    description: `Needs an agent of level ${level}`,
  })),
];

const Repository = z.object({ default_branch: z.string(), permissions: z.object({ push: z.boolean() }).optional() });

export interface Inspection {
  login: string;
  canPush: boolean;
  defaultBranch: string;
  missingLabels: string[];
}

/** What this token can do in the repository. A bad token and a missing repository throw. */
export async function inspectRepository(client: ForgeClient, repo: string): Promise<Inspection> {
  const { default_branch: defaultBranch, permissions } = await client.get(`/repos/${repo}`, Repository);
  const user = await unless([403], client.get('/user', z.object({ login: z.string() })));
  return {
    login: user?.login ?? client.api.namelessUser,
    canPush: permissions?.push ?? false,
    defaultBranch,
    missingLabels: (await missingLabels(client, repo)).map(({ name }) => name),
  };
}

/**
 * Why the token may not create one of these. A repository tells only its user's role, so this asks to create an empty one,
 * which is refused either way: as forbidden, or as invalid.
 */
export function creationProblem(
  client: ForgeClient,
  repo: string,
  what: 'issues' | 'pulls',
): Promise<string | undefined> {
  return client.send({ method: 'POST', path: `/repos/${repo}/${what}`, body: {} }, z.unknown()).then(
    () => undefined,
    (error: unknown) => {
      if (hasStatus(error, 400, 422)) return undefined;
      if (hasStatus(error, 403, 404, 410)) return error.message;
      throw error;
    },
  );
}

/** Creates the labels that are missing, and returns their names. */
export async function createLabels(client: ForgeClient, repo: string): Promise<string[]> {
  const missing = await missingLabels(client, repo);
  for (const body of missing) {
    await unless([422], client.send({ method: 'POST', path: `/repos/${repo}/labels`, body }, Label));
  }
  return missing.map(({ name }) => name);
}

async function missingLabels(client: ForgeClient, repo: string): Promise<typeof LABELS> {
  const present = await client.all(client.paged(`/repos/${repo}/labels`), Label);
  return LABELS.filter(({ name }) => !hasLabel(present, name));
}
