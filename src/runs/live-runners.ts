import { join } from 'node:path';
import { runnerState } from '../runner/runner.ts';
import { listFolder } from '../storage/files.ts';
import { setUpsDir, trialRunnerDir } from '../storage/state-dir.ts';
import { subfolders } from './prune.ts';
import { RunStore, runDir } from './run-store.ts';

/** The folders of the agents and commands that are at work for an instance, whichever process started them. */
export function liveRunners(stateDir: string): string[] {
  const setUps = listFolder(setUpsDir(stateDir)).map((task) => join(setUpsDir(stateDir), task));
  const runs = new RunStore(stateDir, () => {})
    .openIds()
    .flatMap((id) => subfolders(runDir(stateDir, id)).map((name) => join(runDir(stateDir, id), name)));
  return [...runs, ...setUps, trialRunnerDir(stateDir)].filter((dir) => runnerState(dir) === 'alive');
}
