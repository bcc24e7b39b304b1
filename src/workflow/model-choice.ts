// The model and the effort that one task asks for, in place of its instance's.
import * as z from 'zod';
import { head } from '../text/words.ts';
import { type AgentResult, isAccountFailure } from './agent-result.ts';

export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];

/** As a trusted person wrote them, so they may be wrong. */
export const ModelChoice = z.object({ model: z.string().optional(), effort: z.string().optional() });
export type ModelChoice = z.infer<typeof ModelChoice>;

/** It becomes a program's argument, so it cannot begin like an option. */
const MODEL_NAME = /^[a-z\d][\w.:/@+[\]-]{0,199}$/i;

/** What is wrong with the choice, as far as that can be told without asking the provider. */
export function choiceProblem({ model, effort }: ModelChoice): string | undefined {
  const quoted = (name: string) => JSON.stringify(head(name, 60));
  if (model !== undefined && !MODEL_NAME.test(model)) return `${quoted(model)} is not the name of a model`;
  if (effort === undefined || EFFORTS.includes(effort)) return undefined;
  return `${quoted(effort)} is not an effort (${EFFORTS.join(', ')})`;
}

/** A failure that the task's own choice caused is the task's. Any other task may well run on that account. */
export function blamingChoice({ model, effort }: ModelChoice, result: AgentResult): AgentResult {
  if (!isAccountFailure(result) || result.kind === 'usage-limit' || result.kind === 'outage') return result;
  const words = result.detail.split(/[\s'"`(),]+/).map((word) => word.replace(/[.:]$/, ''));
  if (model && (result.kind === 'unknown-model' || words.includes(model)))
    return { ...result, kind: 'wrong-choice', detail: `could not use the model ${model} (${result.detail})` };
  if (effort && /effort/i.test(result.detail))
    return { ...result, kind: 'wrong-choice', detail: `could not use the effort ${effort} (${result.detail})` };
  return result;
}
