import { LOGIN_FOLDER_VARIABLES, PROVIDERS } from '../agents/registry.ts';
import { head } from '../text/words.ts';
import { OPTIONS } from './options.ts';

const OTHER_PROGRAMS = [
  ...PROVIDERS.map(({ variablePattern }) => variablePattern),
  /^(?:AWS|GOOGLE|VERTEX|CLOUD_ML|GIT|SSH|SSL|NODE|NPM|XDG|LC|DISABLE|MCP|OTEL)_/i,
  /^(?:HTTPS?|ALL|NO)_PROXY$/i,
  /^(?:PATH|LANG|TZ|TMPDIR|GH_HOST|GH_CONFIG_DIR|MAX_THINKING_TOKENS|BASH_\w+_TIMEOUT_MS)$/,
];

export function belongsToAnotherProgram(key: string): boolean {
  return LOGIN_FOLDER_VARIABLES.includes(key) || OTHER_PROGRAMS.some((pattern) => pattern.test(key));
}

export function unknownKeyWarning(key: string, advice = ''): string {
  const name = head(key, 64);
  if (/^WORKSPACE_MODE$/i.test(key))
    return `${name} is ignored, since every task has a repository of its own. Remove it.`;
  const [nearest] = Object.keys(OPTIONS)
    .map((option) => ({ option, edits: editsBetween(name.toUpperCase(), option) }))
    .filter(({ option, edits }) => edits <= option.length / 2)
    .sort((a, b) => a.edits - b.edits);
  return `${name} is not a setting, and is ignored.${nearest ? ` Did you mean ${nearest.option}?` : advice}`;
}

function editsBetween(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, column) => column);
  for (const [index, character] of [...from].entries()) {
    const row = [index + 1];
    for (let column = 0; column < to.length; column++) {
      const replace = (above[column] ?? 0) + (character === to[column] ? 0 : 1);
      row.push(Math.min(replace, (above[column + 1] ?? 0) + 1, (row[column] ?? 0) + 1));
    }
    above = row;
  }
  return above[to.length] ?? 0;
}
