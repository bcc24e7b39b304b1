// Guidance and shell commands keep their `$VARIABLES`. But those that earlier lines set are filled in here, since
// nothing else would: they are not in a command's environment.
import { holdsCredential, isSecretVariable } from '../secrets/secrets.ts';
import { type Assignment, blaming } from './env-file.ts';
import { OPTIONS, optionName } from './options.ts';
import { belongsToAnotherProgram } from './unknown-keys.ts';
import { guidance, type ValueType, verbatim } from './value-types.ts';
import { fillKnown, namesIn } from './variables.ts';

/**
 * A value that names its own key extends what that was before. Secrets and what is handed on to other programs are
 * never filled in, because these values are shown in prompts and comments.
 */
export function withEarlierLines<T extends Assignment>(lines: T[], accountKeys: string[]): T[] {
  const passLines = lines.filter(({ key }) => optionName(key) === 'AGENT_ENV_PASS');
  const passed = new Set([...accountKeys, ...passLines.flatMap(({ value }) => value.match(/\w+/g) ?? [])]);
  const earlier = new Map<string, string>();
  return lines.map((line) => {
    const { key, literal } = line;
    const type = typeOf(line);
    const known = (name: string) => earlier.get(name) ?? (name === key ? '' : undefined);
    const value = literal ? line.value : blaming(line, () => fillKnown(line.value, known));
    if (type ? !type.isSecret : isHelper(line) && !passed.has(key)) earlier.set(key, value);
    else earlier.delete(key);
    return type === guidance || type === verbatim ? { ...line, value } : line;
  });
}

/** Whether the line can be there only for other lines to name. */
export function isHelper(line: Assignment): boolean {
  const { key, value } = line;
  return !(typeOf(line) || belongsToAnotherProgram(key) || isSecretVariable(key, value) || holdsCredential(value));
}

export function namesUsedIn(lines: Assignment[]): Set<string> {
  return new Set(
    lines.flatMap(({ key, value, literal }) => (literal ? [] : namesIn(value).filter((name) => name !== key))),
  );
}

/** In guidance, a variable that is left may be a word about code, or rules that never arrive. */
export function keptVariableWarning(line: Assignment): string[] {
  const [name] = typeOf(line) === guidance && !line.literal ? namesIn(line.value) : [];
  if (!name) return [];
  return [
    `${line.place}: ${line.key} reaches the agent with $${name} as written. If that is meant, put the value in single quotes.`,
  ];
}

function typeOf({ key }: Assignment): ValueType<unknown> | undefined {
  return OPTIONS[optionName(key)]?.type;
}
