import type { Check } from '../workflow/run.ts';
import type { ActiveRun } from './active-run.ts';
import { forgetCommands, hasStarted, runCommand } from './run-command.ts';

/** Whose commit is tested: the run's, or the base's. */
export type Tested = 'test' | 'base';

/** Sets up and tests a new clone of the commit, so that nothing which lies about in the task's folder has a say. */
export async function testCommit(active: ActiveRun, name: Tested, commit: string, testCommand: string): Promise<Check> {
  const { workspace } = active.context;
  const { id, terms } = active.run;
  const clone = `${id}-${name}`;
  if (!hasBegun(active, name)) {
    await workspace.throwAways.remove(clone);
    await workspace.throwAways.open(clone, terms.base, commit, { withCopies: true });
  }
  const result = await setUpAndTest(active, name, testCommand, workspace.throwAways.folderOf(clone));
  if (!result) {
    forgetCommands(active, [`${name}-setup`, name]);
    return testCommit(active, name, commit, testCommand);
  }
  await workspace.throwAways.remove(clone);
  return result;
}

export function hasBegun(active: ActiveRun, name: Tested): boolean {
  return hasStarted(active, `${name}-setup`) || hasStarted(active, name);
}

async function setUpAndTest(
  active: ActiveRun,
  name: Tested,
  testCommand: string,
  cwd: string,
): Promise<Check | undefined> {
  const setup = active.context.workspace.policy.SETUP_COMMAND;
  if (setup) {
    const result = await runCommand(active, `${name}-setup`, setup, cwd);
    if (!result?.passed) return result && { ...result, setup, inSetup: true };
  }
  const result = await runCommand(active, name, testCommand, cwd);
  return result && { ...result, setup };
}
