import { existsSync, readdirSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { listFolder } from '../../storage/files.ts';
import { isWithin } from '../../storage/paths.ts';
import { messageOf, Refusal } from '../../text/errors.ts';
import { findAgent, readAgents, saveAgent, standardProfile, withBoardLock } from '../agents.ts';
import { agentsFile, tasksDir } from '../layout.ts';
import { isUnfinished, type Status } from '../state.ts';
import type { BoardTask } from '../tasks.ts';
import { findOriginalBoard } from './find.ts';
import { EXACT_COPY, importTask, KEPT } from './import-task.ts';
import { originalAgents } from './original-agents.ts';

/** Its tasks, scripts, locks and other hidden entries. */
const NOT_DATA = /^(?:tasks|__pycache__|\..*|.*\.(?:py|sh))$/;

export interface ImportedBoard {
  tasks: { id: string; outcome: 'copied' | 'already there' | 'not copied'; status?: Status; detail?: string }[];
  notes: string[];
}

/** Copies a board of ai-task-board, which is only read. A task that cannot be copied does not stop the others. */
export async function importBoard(dir: string, root: string): Promise<ImportedBoard> {
  const source = findOriginalBoard(dir);
  if (isWithin(root, source)) throw new Refusal(`${root} is inside ${source}. Give a --board-root outside it.`);
  const isNewBoard = !existsSync(agentsFile(root));
  await withBoardLock(root, () => {});
  const notes = await importAgents(source, root, isNewBoard);

  const tasks: ImportedBoard['tasks'] = [];
  for (const id of taskFolders(source)) {
    try {
      const { task, isNew, detail } = await importTask(source, root, id);
      tasks.push({ id, outcome: isNew ? 'copied' : 'already there', status: task.state.status, detail });
      notes.push(...(await registerStrangers(root, task)));
    } catch (error) {
      tasks.push({ id, outcome: 'not copied', detail: messageOf(error) });
    }
  }

  const others = listFolder(source).filter((name) => !NOT_DATA.test(name));
  for (const name of others) await cp(join(source, name), join(root, KEPT, name), EXACT_COPY);
  if (others.length > 0) notes.push(`Its other files are in ${join(root, KEPT)}.`);
  return { tasks, notes };
}

function taskFolders(source: string): string[] {
  return readdirSync(tasksDir(source), { withFileTypes: true })
    .filter((entry) => !entry.isFile() && !entry.name.startsWith('.'))
    .map(({ name }) => name)
    .sort();
}

/** On a board that was in use before, an agent keeps the profile that it has. */
async function importAgents(source: string, root: string, isNewBoard: boolean): Promise<string[]> {
  try {
    for (const [name, profile] of Object.entries(originalAgents(source))) {
      await saveAgent(root, name, (present) => (present && !isNewBoard ? present : profile));
    }
    return [];
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return [`Its agents were not copied: add them with \`ccloop board agents add\`. ${error.message}`];
  }
}

/** So that whoever made or holds an unfinished task can go on with it. */
async function registerStrangers(root: string, { contract, state, roles }: BoardTask): Promise<string[]> {
  const notes: string[] = [];
  for (const name of isUnfinished(state) ? [contract.createdBy, state.executor?.name, roles.executor] : []) {
    if (!name || findAgent(readAgents(root), name)) continue;
    const refused = await saveAgent(root, name, () => standardProfile(name, 'L2', [])).then(() => '', messageOf);
    notes.push(refused || `${name} is now registered, at L2. Check its caps and levels in ${agentsFile(root)}.`);
  }
  return notes;
}
