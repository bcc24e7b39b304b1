import { join } from 'node:path';
import { orNothing } from '../../sandbox/links.ts';
import { listFolder } from '../../storage/files.ts';
import type { SessionFiles } from '../agent.ts';
import { FOLDER } from './needs.ts';

export const sessionFiles: SessionFiles = {
  folder(env, privateDir) {
    const own = privateDir ? join(privateDir, FOLDER.name) : env[FOLDER.variable] || join(env.HOME ?? '', FOLDER.name);
    return join(own, FOLDER.transcripts);
  },

  /** `YYYY/MM/DD/rollout-<time>-<session>.jsonl`, most likely in the newest folder. */
  find(folder, session) {
    const days = entriesIn(folder).flatMap(entriesIn).flatMap(entriesIn);
    for (const day of days) {
      const file = entriesIn(day).find((path) => path.endsWith(`-${session}.jsonl`));
      if (file) return file;
    }
    return undefined;
  },
};

/** Newest first. */
function entriesIn(folder: string): string[] {
  return (orNothing(() => listFolder(folder)) ?? []).map((name) => join(folder, name)).reverse();
}
