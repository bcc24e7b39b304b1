import { join } from 'node:path';
import type { Option } from '../../config/options.ts';
import { path } from '../../config/value-types.ts';
import type { TrackerRow } from '../row.ts';

const options = {
  BOARD_ROOT: { type: path, help: "The file board's folder, in place of `REPO`." },
} satisfies Record<string, Option>;

export const board: TrackerRow<typeof options> = {
  name: 'a board',
  describe: (root) => `the board in ${root}`,
  options,
  selectedBy: 'BOARD_ROOT',
  token: undefined,
  hasRemote: false,
  folders: (root) => [root],
  flags: [{ setting: 'BOARD_ROOT', usage: '--board', help: 'keep tasks on a local file board' }],
  sourceOfOrigin: () => undefined,
  defaultSource: (stateDir) => join(stateDir, 'board'),
  async connect() {
    const { BoardTracker } = await import('./board-tracker.ts');
    return (options) => ({
      tracker: new BoardTracker({ ...options, root: options.source }),
      pollIntervalMs: (wantedMs) => wantedMs,
      close() {},
    });
  },
  setup: async () => (await import('./init-and-doctor.ts')).setup,
};
