import type { Command } from 'commander';
import type { Environment } from '../processes/spawn.ts';

/** Everything that a command takes from the process. */
export interface Context {
  env: Environment;
  cwd: string;
  print(text: string): void;
  warn(text: string): void;
}

/** Each file in `commands/` exports one of these as `define`: it adds the arguments, options and action. */
export type Define = (command: Command, context: Context) => void;

export function examples(...lines: string[]): string {
  return `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.map((line) => `  $ ${line}`).join('\n')}`;
}

export function printJson(context: Context, value: unknown): void {
  context.print(JSON.stringify(value, null, 2));
}
