import { existsSync, realpathSync } from 'node:fs';
import type { InstanceContext } from '../instances/context.ts';
import { trackerFolders } from '../trackers/registry.ts';
import { upgrade } from '../upgrade/upgrade.ts';

export function upgradeState({ stateDir, workspace, runs, localStates, settings }: InstanceContext): Promise<boolean> {
  return upgrade({
    stateDir,
    workspace,
    runs: () => runs.unfinished(),
    branches: () => new Map(localStates.tasks().map((task) => [task, localStates.read(task)?.branch])),
    base: async () => settings.BASE_BRANCH ?? workspace.defaultBranch(),
    ownFolders: () => [stateDir, ...trackerFolders(settings)].filter(existsSync).map((dir) => realpathSync(dir)),
  });
}
