// Who may do a task and who may review it, as its body says in lines such as `locked_executor: true`.
import { Level } from '../workflow/task.ts';

export interface Roles {
  /** The only agent that may claim it. */
  executor?: string;
  /** Is woken for it before the others. */
  preferredExecutor?: string;
  /** The only agent that may review it. */
  reviewer?: string;
  preferredReviewer?: string;
  forbiddenReviewers: string[];
  reviewLevel?: Level;
  /** Its reviewer's model is of another family, whatever its level. */
  needsOtherFamily: boolean;
  /** Why a line cannot be obeyed. Nobody may then claim the task. */
  fault?: string;
}

/** A key in backticks is a mention, and sets nothing. A value is one word, and a list the rest of its line. */
const SETTING =
  /(?<![\w`])((?:preferred|locked)_(?:executor|reviewer)|min_reviewer_level|require_hetero_model|forbidden_reviewers)[* \t]*[:=][* \t]*((?<=_reviewers[* \t:=]+)[^\n;。#]*|[^\s,;。]*)/gi;
const SWITCHES = new Map([
  ['true', true],
  ['yes', true],
  ['false', false],
  ['no', false],
]);

/** Each setting in the text, as a key and a value in lower case. */
export function roleSettingsIn(text: string): [key: string, value: string][] {
  return Array.from(text.normalize('NFKC').matchAll(SETTING), ([, key = '', value = '']) => [
    key.toLowerCase(),
    value.toLowerCase().replace(/["'“”`*[\]\s]|\.$/g, ''),
  ]);
}

export function rolesOf(body: string): Roles {
  const said = new Map(roleSettingsIn(body));
  const faults: string[] = [];
  const lockedTo = (role: 'executor' | 'reviewer') => {
    const value = said.get(`locked_${role}`) ?? 'false';
    if (SWITCHES.get(value) === false) return undefined;
    const name = SWITCHES.has(value) ? said.get(`preferred_${role}`) : value;
    if (!name) faults.push(`its body has locked_${role}, and names no preferred_${role}`);
    return name;
  };
  const level = said.get('min_reviewer_level');
  const reviewLevel = Level.safeParse(level?.toUpperCase()).data;
  if (level !== undefined && !reviewLevel) faults.push('min_reviewer_level in its body must be L1 to L4');
  const needsOtherFamily = SWITCHES.get(said.get('require_hetero_model') ?? 'false');
  if (needsOtherFamily === undefined) faults.push('require_hetero_model in its body must be true or false');
  return {
    executor: lockedTo('executor'),
    preferredExecutor: said.get('preferred_executor'),
    reviewer: lockedTo('reviewer'),
    preferredReviewer: said.get('preferred_reviewer'),
    forbiddenReviewers: said.get('forbidden_reviewers')?.split(/[,、]/).filter(Boolean) ?? [],
    reviewLevel,
    needsOtherFamily: needsOtherFamily ?? false,
    fault: faults[0],
  };
}
