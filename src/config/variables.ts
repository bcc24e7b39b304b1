import type { Environment } from '../processes/spawn.ts';

const REFERENCE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?::?-([^{}]*))?\})/g;
const MAX_CHARACTERS = 256 * 1024;

/**
 * Fills in `$NAME`, `${NAME}` and `${NAME:-fallback}`, in one pass: what is filled in is never read again, so
 * values that name each other cannot loop.
 */
export function expandVariables(
  text: string,
  variables: Environment,
  whenUnset: (reference: string) => string = (reference) => reference,
): string {
  return fill(text, (reference, name, fallback) => {
    const known = Object.hasOwn(variables, name) ? variables[name] : undefined;
    return known || (fallback === undefined ? whenUnset(reference) : expandVariables(fallback, variables));
  });
}

/** As `expandVariables`, but a variable that is not known stays as it is written, with its fallback. */
export function fillKnown(text: string, known: (name: string) => string | undefined): string {
  return fill(text, (reference, name, fallback = '') =>
    known(name) === undefined ? reference : known(name) || fallback,
  );
}

export function namesIn(text: string): string[] {
  return [...text.matchAll(REFERENCE)].map(([, bare, braced = '']) => bare ?? braced);
}

function fill(text: string, valueFor: (reference: string, name: string, fallback?: string) => string): string {
  let length = text.length;
  return text.replace(REFERENCE, (reference, bare?: string, braced?: string, fallback?: string) => {
    const value = valueFor(reference, bare ?? braced ?? '', fallback);
    length += value.length;
    if (length > MAX_CHARACTERS) throw new Error('grows past 256 KB when its variables are filled in');
    return value;
  });
}

export function isOneReference(text: string): boolean {
  return text.match(REFERENCE)?.[0] === text;
}
