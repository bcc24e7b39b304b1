import { resolve } from 'node:path';
import { expandTilde } from '../../../storage/home.ts';
import { counted } from '../../../text/words.ts';
import { type Define, examples } from '../../command.ts';
import { openBoard } from './open-board.ts';

export const defineImport: Define = (board, context) => {
  board
    .command('import')
    .description("Copy a board of ai-task-board into this one, with each task's state, history and files")
    .argument('<dir>', 'the folder that holds its tasks/; it is only read')
    .addHelpText('after', examples('ccloop board import ~/kb/.kb/board --board-root ~/board'))
    .action(async (dir: string) => {
      const { root, answer } = await openBoard(board, context, { mayCreate: true });
      const { importBoard } = await import('../../../board/import/import-board.ts');
      const imported = await importBoard(resolve(context.cwd, expandTilde(dir, context.env)), root);
      const { tasks, notes } = imported;
      const copied = tasks.filter(({ outcome }) => outcome === 'copied');
      answer(
        imported,
        [
          ...tasks.map(({ id, status, outcome, detail }) =>
            [`${id}: ${outcome}`, status && `, ${status}`, detail && `. ${detail}`].join(''),
          ),
          ...notes,
          `${counted(copied.length, 'task')} copied into ${root}.`,
        ].join('\n'),
      );
      const left = tasks.filter(({ outcome }) => outcome === 'not copied').map(({ id }) => id);
      if (left.length > 0) throw new Error(`Not copied: ${left.join(', ')}. Fix the cause, and import again.`);
    });
};
