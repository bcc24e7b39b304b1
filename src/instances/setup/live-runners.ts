import { join } from 'node:path';
import { runnerState } from '../../agents/runner.ts';
import { RunStore, runDir } from '../run-store.ts';

/** The folders of the agents and test commands that are at work for an instance, whichever process started them. */
export function liveRunners(stateDir: string): string[] {
  return new RunStore(stateDir, () => {})
    .openIds()
    .flatMap((id) => ['agent', 'test'].map((name) => join(runDir(stateDir, id), name)))
    .filter((dir) => runnerState(dir) === 'alive');
}
