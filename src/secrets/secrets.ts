import { hideAssignments, holdsSecret } from './assignments.ts';
import { findPatterns, HIDDEN, hasPattern, hidePatterns } from './patterns.ts';
import { isSecretVariable } from './variables.ts';

export { isSecretVariable };

/** Hiding a shorter value would shred ordinary words. */
const SHORTEST_SECRET = 6;

/** A shorter value may stand in a source file by chance. */
const SHORTEST_IN_COMMITS = 12;

const HEADER =
  /(?:^|[\s,'"=])(?:[\w-]{0,40}(?:authorization|-auth|-key|-token)|cookie)(?:: ?|=(?=Bearer|Basic))\S.{7}/i;

/** The values of an environment that must not be committed. */
export function secretValues(env: Readonly<Record<string, string | undefined>>): string[] {
  return Object.entries(env).flatMap(([name, value = '']) =>
    value.length >= SHORTEST_IN_COMMITS && isSecretVariable(name, value) ? value : [],
  );
}

/** Whether a variable's value gives a credential away: a token, a URL with a password, a header or an option. */
export function holdsCredential(value: string): boolean {
  return HEADER.test(value) || hasPattern(value) || hideAssignments(value) !== value;
}

/** Each whole secret in a text that is about to be committed. Placeholders pass. */
export function secretsIn(text: string, known: readonly string[]): string[] {
  const values = known.map((value) => value.trim()).filter((value) => value !== '' && text.includes(value));
  // The longest comes first, so that replacing them in turn leaves no tail.
  return [...new Set([...values, ...findPatterns(text)])].sort((a, b) => b.length - a.length);
}

/** Hides the known values and whatever looks like a credential. A line of JSON stays valid JSON. */
export function hideSecrets(text: string, known: readonly string[]): string {
  return secretHider(known)(text);
}

/** The same, for many texts. */
export function secretHider(known: readonly string[]): (text: string) => string {
  const spellings = spellingsOf(known);
  const hide = (piece: string): string => hideSpellings(piece, spellings);
  return (text) =>
    text
      .split(/(?<=^|\n)(\{[^\n]*\})(?=\r?\n|$)/)
      .map((piece, index) => (index % 2 === 1 ? hideInJson(piece, hide) : hide(piece)))
      .join('');
}

/** The same for text that people read, where a line of JSON keeps its layout. */
export function hideSecretsInProse(text: string, known: readonly string[]): string {
  return hideSpellings(text, spellingsOf(known));
}

function hideSpellings(text: string, spellings: string[]): string {
  const knownHidden = spellings.reduce((rest, spelling) => rest.replaceAll(spelling, HIDDEN), text);
  return hideAssignments(hidePatterns(knownHidden));
}

function spellingsOf(known: readonly string[]): string[] {
  const spellings = known
    .map((secret) => secret.trim())
    .filter((secret) => secret.length >= SHORTEST_SECRET && !HIDDEN.includes(secret))
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), secret.replace(/[ -~]+/g, encodeURIComponent)]);
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

function hideInJson(line: string, hide: (text: string) => string): string {
  let changed = false;
  try {
    const hidden: unknown = JSON.parse(line, (key, value: unknown) => {
      if (typeof value !== 'string') return value;
      const safe = !/\s/.test(value) && holdsSecret(key, value, 'literal') ? HIDDEN : hide(value);
      changed ||= safe !== value;
      return safe;
    });
    return changed ? JSON.stringify(hidden) : line;
  } catch {
    return hide(line);
  }
}
