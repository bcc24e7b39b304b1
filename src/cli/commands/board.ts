import { type Define, examples } from '../command.ts';
import { defineAgents } from './board/agents.ts';
import { defineCreate } from './board/create.ts';
import { defineImport } from './board/import.ts';
import { defineMaintenance } from './board/maintenance.ts';
import { defineMoves } from './board/moves.ts';
import { defineProtocol } from './board/protocol.ts';
import { defineViews } from './board/views.ts';
import { defineWake } from './board/wake.ts';

const EXIT_CODES =
  '\nExit codes: 2 refused, 3 the task or work key is already taken, 4 unmet dependencies, 1 a fault or failure.';

export const define: Define = (board, context) => {
  board
    .option('--board-root <dir>', "the board's folder (default: CCLOOP_BOARD_ROOT, else the instance's board)")
    .option('--json', 'print JSON')
    .configureHelp({ showGlobalOptions: true })
    .addHelpText('after', EXIT_CODES)
    .addHelpText('after', examples('ccloop board list --board-root my-board', 'ccloop board guide'));
  const forAgents = [defineCreate, defineMoves, defineViews, defineProtocol];
  for (const part of [...forAgents, defineWake, defineMaintenance, defineAgents, defineImport]) part(board, context);
};
