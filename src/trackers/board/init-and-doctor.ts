import { existsSync } from 'node:fs';
import { shellWord } from '../../text/shell-word.ts';
import type { TrackerSetup } from '../row.ts';
import { registerWorker } from './worker.ts';

export const setup: TrackerSetup = {
  async initSteps(root, { target, worker }) {
    if (target.isRegistered && existsSync(root)) return [];
    return [{ does: `register ${worker.name} on the board`, apply: () => registerWorker(root, worker) }];
  },
  howToQueue: 'Queue a task with',
  async check(root, { stateDir }) {
    if (existsSync(root)) return [{ check: 'board', status: 'ok', detail: root }];
    const fix = `Run: ccloop init --state-dir ${shellWord(stateDir)}`;
    return [{ check: 'board', status: 'fail', detail: `${root} is missing.`, fix }];
  },
};
