import { hideAssignments, holdsSecret } from './secret-assignments.ts';
import { HIDDEN, hidePatterns } from './secret-patterns.ts';

/** Hiding a shorter value would shred ordinary words. */
const SHORTEST_SECRET = 6;

export function isSecretVariable(name: string): boolean {
  return /TOKEN(?!IZ)|SECRET|PASSWORD|PASSWD|CREDENTIAL|_KEY$/i.test(name);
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
