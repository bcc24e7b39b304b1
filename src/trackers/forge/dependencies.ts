import * as z from 'zod';
import { findTypedBlocks } from '../../text/find-typed-blocks.ts';
import { ItemNumber, readTypedBlock, word } from '../../text/typed-block.ts';
import type { Parent } from '../../workflow/stack.ts';
import { hasLabel, kindLabel, stateLabel } from './labels.ts';

const MOST_DEPENDENCIES = 50;
const UNCLOSED =
  'A hidden block must start with `<!--` and end with `-->`. Correct it, or put it in code if it is an example.';
const STATES_OF = { pr: ['merged', 'closed'], issue: ['closed', 'review', 'done'] };

const Dependency = z
  .strictObject({
    type: word(['pr', 'issue']),
    number: ItemNumber,
    state: word(['merged', 'closed', 'review', 'done']),
    repo: z
      .string()
      .trim()
      .regex(/^[\w-]+\/(?!\.+$)[\w.-]+$/, 'must be owner/name')
      .optional(),
  })
  .refine(({ type, state }) => STATES_OF[type].includes(state), {
    path: ['state'],
    error: 'must be merged or closed for a pr, and closed, review or done for an issue',
  });
/** `isLink`: it is one of the forge's "blocked by" links, which a delivery meets as well. */
export type Dependency = z.infer<typeof Dependency> & { isLink?: boolean };

const Dependencies = z
  .array(Dependency, 'it must be a list')
  .max(MOST_DEPENDENCIES, `it may hold ${MOST_DEPENDENCIES} items at most`);

export interface DonePolicy {
  doneLabels: string[];
  closedIsDone: boolean;
  prMergedIsDone: boolean;
}

/** An issue or pull request that something depends on. */
export interface Target {
  state: 'open' | 'closed' | 'merged';
  isPull: boolean;
  labels: string[];
  /** What ccloop delivered for it. */
  parent?: Parent;
}

/** A block that cannot be read may have been meant to hold the issue back, so it is a problem too. */
export function readDependencies(body: string): Dependency[] | { problem: string } {
  const dependencies: Dependency[] = [];
  for (const { name, raw } of findTypedBlocks(body)) {
    if (name === 'maintain') continue;
    if (name === 'unclosed') return { problem: UNCLOSED };
    if (name === 'unknown') return { problem: unknownBlock(raw) };
    const read = readTypedBlock('depends', raw, Dependencies);
    if ('problem' in read) {
      return { problem: `${read.problem} It holds, for example, \`[{"type":"pr","number":95,"state":"merged"}]\`.` };
    }
    dependencies.push(...read.value);
  }
  if (dependencies.length <= MOST_DEPENDENCIES) return dependencies;
  return { problem: `The \`depends\` blocks may hold ${MOST_DEPENDENCIES} items at most.` };
}

/** Without its label the block would be ignored, and an agent would run. */
export function unlabelledMaintenance({ body, labels }: { body: string; labels: string[] }): string[] {
  const label = kindLabel('maintain');
  if (hasLabel(labels, label) || !findTypedBlocks(body).some(({ name }) => name === 'maintain')) return [];
  return [`The issue has a \`maintain\` block, but not the label \`${label}\`. Add the label, or remove the block.`];
}

function unknownBlock(raw: string): string {
  const name = /^ccloop\s*[:：]\s*([\p{L}\d_-]{0,40})/iu.exec(raw)?.[1];
  return `\`ccloop:${name}\` is not a block that ccloop knows. Name it \`ccloop:depends\` or \`ccloop:maintain\`, or remove it.`;
}

/** One sentence on why the dependency is unmet, or nothing if it is met. */
export function whyUnmet(dependency: Dependency, target: Target | undefined, policy: DonePolicy): string | undefined {
  const { type, state } = dependency;
  const name = `${type === 'pr' ? 'Pull request' : 'Issue'} ${refOf(dependency)}`;
  if (!target) return `${name} does not exist, or the token cannot see it.`;
  if (type === 'pr' && !target.isPull)
    return `${refOf(dependency)} is an issue, but the \`depends\` block calls it a pr.`;
  const work = target.parent?.work?.state;
  if (work === 'dropped' && (state !== 'closed' || dependency.isLink))
    return `The pull request of issue ${refOf(dependency)} was closed without being merged.`;
  if (dependency.isLink && target.parent && hasLabel(target.labels, stateLabel('review'))) return undefined;
  switch (state) {
    case 'merged':
      if (target.state === 'closed') return `${name} was closed without being merged.`;
      return target.state === 'merged' ? undefined : `${name} is not merged yet.`;
    case 'closed':
      return target.state === 'open' ? `${name} is still open.` : undefined;
    case 'review':
      return hasLabel(target.labels, stateLabel('review')) ? undefined : `${name} has not reached ai-review.`;
    case 'done':
      return isDone(target, policy) ? undefined : `${name} is not done yet.`;
  }
}

export function refOf({ repo = '', number }: Pick<Dependency, 'repo' | 'number'>): string {
  return `${repo}#${number}`;
}

function isDone({ state, labels, parent }: Target, policy: DonePolicy): boolean {
  if (policy.doneLabels.some((label) => hasLabel(labels, label))) return true;
  const isMerged = state === 'merged' || parent?.work?.state === 'merged';
  return (isMerged && policy.prMergedIsDone) || (state === 'closed' && policy.closedIsDone);
}
