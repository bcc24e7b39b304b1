import type { AgentIdentity } from './change.ts';
import { type Level, reaches } from './task.ts';

/** The person. It has no model, and no level keeps it from a review. */
export const USER = 'user';

/** Models, and agent kinds that stand in for one, whose first word is not their family's name. */
const FAMILIES: [pattern: RegExp, family: string][] = [
  [/claude|^(opus|sonnet|haiku)/, 'claude'],
  [/^(chatgpt|codex|o\d)/, 'gpt'],
  [/gemini|^(auto|pro|flash|flash-lite)$/, 'gemini'],
  [/^(moonshot|k2)/, 'kimi'],
  [/^chatglm/, 'glm'],
  [/^(qwq|qwork)/, 'qwen'],
];

/** Why this reviewer may not review this author's work at this level; nothing if it may. `ran` are the models that did the work. */
export function ineligibility(
  author: AgentIdentity,
  reviewer: AgentIdentity,
  level: Level,
  ran: string[] = [],
): string | undefined {
  if (sameName(author.name, reviewer.name)) return `${reviewer.name} did the work, and nobody reviews their own`;
  if (reviewer.name === USER) return undefined;
  if (!reaches(reviewer.level, level)) {
    return `${reviewer.name} reviews up to ${reviewer.level}, and the task is ${level}`;
  }
  const family = familyOf(reviewer.model);
  if (reaches(level, 'L3') && familiesOf(author, ran).includes(family)) {
    return `an ${level} task needs a reviewer from another model family, and both are ${family}`;
  }
  return undefined;
}

/** The model in the author's settings stands in only where no run has said which model it used. */
export function familiesOf(author: Pick<AgentIdentity, 'model'>, ran: string[]): string[] {
  return (ran.length > 0 ? ran : [author.model]).map(familyOf);
}

/** `anthropic/claude-opus-4`, `Sonnet` and `claude` are all `claude`; an unknown model's family is its first word. */
export function familyOf(model: string): string {
  const name = model.trim().toLowerCase().split('/').at(-1) ?? '';
  return FAMILIES.find(([pattern]) => pattern.test(name))?.[1] ?? /^\p{L}+/u.exec(name)?.[0] ?? name;
}

export function sameName(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}
