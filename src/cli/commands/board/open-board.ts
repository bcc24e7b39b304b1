import { resolve } from 'node:path';
import type { Command } from 'commander';
import { agentWarnings } from '../../../board/agents.ts';
import { isOriginalBoard } from '../../../board/import/find.ts';
import { isBoard } from '../../../board/layout.ts';
import { expandTilde } from '../../../storage/home.ts';
import { messageOf, Refusal } from '../../../text/errors.ts';
import { plainText } from '../../../text/terminal-text.ts';
import { type Context, printJson } from '../../command.ts';

/** What every board command works with. */
export interface OpenBoard {
  root: string;
  /** Prints the data with --json, and otherwise the text, which may hold agents' words. */
  answer(data: unknown, text: string): void;
}

/** Only a command that `mayCreate` a board may be pointed at a folder that is none yet. */
export async function openBoard(board: Command, context: Context, { mayCreate = false } = {}): Promise<OpenBoard> {
  const given: string | undefined = board.opts().boardRoot ?? context.env.CCLOOP_BOARD_ROOT;
  const root = given ? resolve(context.cwd, expandTilde(given, context.env)) : await boardOfInstance(context);
  if (!mayCreate && !isBoard(root)) {
    throw new Refusal(`There is no board at ${root}. Check --board-root, or start one with \`ccloop board create\`.`);
  }
  if (isOriginalBoard(root)) {
    throw new Refusal(
      `${root} is a board of ai-task-board. Copy it with \`ccloop board import DIR --board-root NEW\`.`,
    );
  }
  return { root, answer: (data, text) => answer(board, context, data, text) };
}

export function answer(board: Command, context: Context, data: unknown, text: string): void {
  if (board.opts().json) printJson(context, data);
  else context.print(plainText(text));
}

export function warnOfAgents(root: string, context: Context): void {
  for (const warning of agentWarnings(root)) context.warn(`warning: ${plainText(warning)}`);
}

/** Loaded on demand: measuring wide characters would slow every claim. */
export async function table(rows: string[][]): Promise<string> {
  return (await import('../../table.ts')).formatTable(rows);
}

async function boardOfInstance(context: Context): Promise<string> {
  const { chooseInstance } = await import('../../choose-instance.ts');
  const { loadSettings } = await import('../../../config/settings.ts');
  const { trackerOf } = await import('../../../trackers/registry.ts');
  const ask = 'Say which board, with --board-root or CCLOOP_BOARD_ROOT.';
  try {
    const { name, stateDir } = chooseInstance(context);
    const { settings } = loadSettings(stateDir, context.env);
    if (settings.BOARD_ROOT) return settings.BOARD_ROOT;
    throw new Refusal(`The instance ${name} keeps its tasks on ${trackerOf(settings).row.name}.`);
  } catch (error) {
    throw new Refusal(`${ask} No instance's board could be used: ${messageOf(error)}`);
  }
}
