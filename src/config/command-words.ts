import { existsSync, statSync } from 'node:fs';
import { basename, isAbsolute } from 'node:path';
import { DEFAULT_AGENT, NAMED_AGENTS } from '../agents/registry.ts';
import type { Environment } from '../processes/spawn.ts';
import { expandTilde } from '../storage/home.ts';
import type { AgentKind } from '../workflow/agent-result.ts';
import { expandVariables } from './variables.ts';

const WORD = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^\s"'\\])+|\S/gs;
const PIECE = /"((?:[^"\\]|\\.)*)"|'([^']*)'|\\(.)|[^"'\\]+/gs;
const SHELL_OPERATOR = /^(?:\|\|?|&&?|;|\d?>.*|<.*)$/;

/** Splits as a shell would, but runs nothing. A variable that is not set stays as it is, for the command itself. */
export function splitWords(text: string, variables: Environment): string[] {
  const words: string[] = [];
  for (const [word] of text.matchAll(WORD)) {
    if (/^["'\\]$/.test(word)) throw new Error(`has a ${word} that nothing closes`);
    if (SHELL_OPERATOR.test(word)) throw new Error(`has "${word}", but no shell runs it: use sh -c '…' or a script`);
    const unquoted = word.replace(PIECE, (piece, double?: string, single?: string, escaped?: string) => {
      return single ?? escaped ?? expandVariables(double?.replace(/\\(["\\])/g, '$1') ?? piece, variables);
    });
    words.push(word.startsWith('~') ? expandTilde(unquoted, variables) : unquoted);
  }
  return words;
}

/** A program and its arguments. A path with spaces needs no quotes of its own, if the file is there. */
export function splitCommand(text: string, variables: Environment): string[] {
  const wordEnds = [...text.slice(0, 1024).matchAll(/\S+/g)].map((word) => word.index + word[0].length);
  for (const end of wordEnds.reverse()) {
    const program = expandTilde(expandVariables(text.slice(0, end), variables), variables);
    if (isAbsolute(program) && existsSync(program) && statSync(program).isFile()) {
      return [program, ...splitWords(text.slice(end), variables)];
    }
  }
  const words = splitWords(text, variables);
  if (!words[0]) throw new Error('names no program');
  if (/^\w+=/.test(words[0])) throw new Error('starts with a variable: put "env" in front of it');
  return words;
}

/** AI Dispatcher's wrapper made Codex answer to Claude's flags. ccloop speaks to Codex itself. */
export function withoutCodexWrapper(text: string): string {
  return /(?:^|[\s/"'])codex-worker\.sh(?:$|[\s"'])/.test(text) ? 'codex' : text;
}

export function kindOfCommand(command: readonly string[]): AgentKind {
  const [program = '', ...rest] = command;
  const launched = ['env', 'npx', 'bunx', 'node'].includes(basename(program))
    ? rest.find((word) => !/^-|^\w+=/.test(word))
    : program;
  return (NAMED_AGENTS.find((agent) => agent.isProgram(basename(launched ?? ''))) ?? DEFAULT_AGENT).kind;
}
