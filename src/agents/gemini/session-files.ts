import { join } from 'node:path';
import { orNothing } from '../../sandbox/links.ts';
import { listFolder } from '../../storage/files.ts';
import type { SessionFiles } from '../agent.ts';
import { FOLDER, usersFolder } from './needs.ts';

export const sessionFiles: SessionFiles = {
  folder: (env, privateDir) => join(privateDir ? join(privateDir, FOLDER) : usersFolder(env), 'tmp'),

  /** `<project>/chats/session-<time>-<start of the session's id>.jsonl`. A resumed run goes on in the first. */
  find: (folder, session) =>
    entriesIn(folder)
      .flatMap((project) => entriesIn(join(project, 'chats')))
      .find((path) => path.endsWith(`-${session.slice(0, 8)}.jsonl`)),
};

function entriesIn(folder: string): string[] {
  return (orNothing(() => listFolder(folder)) ?? []).map((name) => join(folder, name));
}
