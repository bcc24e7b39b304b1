// Telling a board of ai-task-board, "the original", from one of ccloop's.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseJson } from '../../ledger/chain.ts';
import { listFolder, readLossyText } from '../../storage/files.ts';
import { Refusal } from '../../text/errors.ts';
import { agentsFile, isTaskId, STATUS, tasksDir } from '../layout.ts';

export function isOriginalBoard(root: string): boolean {
  return !existsSync(agentsFile(root)) && holdsOriginalTasks(root);
}

/** The folder itself, or the board in a clone of the original or in a knowledge base. */
export function findOriginalBoard(dir: string): string {
  const found = [dir, join(dir, 'board'), join(dir, '.kb', 'board')].find(holdsOriginalTasks);
  if (found) return found;
  throw new Refusal(`${dir} holds no tasks of ai-task-board. Name the folder that has its tasks/ in it.`);
}

function holdsOriginalTasks(root: string): boolean {
  return listFolder(tasksDir(root))
    .filter(isTaskId)
    .map((id) => join(tasksDir(root), id, STATUS))
    .some((file) => {
      const status = Object(parseJson(readLossyText(file)));
      return 'status' in status && !('head' in status);
    });
}
