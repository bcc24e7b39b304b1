import { existsSync, realpathSync } from 'node:fs';
import type { Site } from '../instances/context.ts';
import { upgrade } from '../upgrade/upgrade.ts';

export function upgradeState({ stateDir, workspace, runs, memories, settings }: Site): Promise<void> {
  return upgrade({
    stateDir,
    workspace,
    runs: () => runs.unfinished(),
    branches: () => new Map(memories.tasks().map((task) => [task, memories.read(task)?.branch])),
    base: async () => settings.BASE_BRANCH ?? workspace.defaultBranch(),
    ownFolders: () => [stateDir, settings.BOARD_ROOT ?? stateDir].filter(existsSync).map((dir) => realpathSync(dir)),
  });
}
