import type { Check } from '../workflow/run.ts';
import type { ActiveRun } from './active-run.ts';
import { forgetCommands, hasStarted, runCommand } from './run-command.ts';

/** Sets up and tests a new clone of the commit, so that nothing which lies about in the task's folder has a say. */
export async function testCommit(
  active: ActiveRun,
  name: 'test' | 'base',
  commit: string,
  testCommand: string,
): Promise<Check> {
  const { workspace } = active.context;
  const { id, terms } = active.run;
  const [setup, clone] = [`${name}-setup` as const, `${id}-${name}`];
  if (!hasStarted(active, setup) && !hasStarted(active, name)) {
    await workspace.removeThrowAway(clone);
    await workspace.openThrowAway(clone, terms.base, commit, { withCopies: true });
  }
  const cwd = workspace.throwAwayOf(clone);
  const setUp = terms.setupCommand
    ? await runCommand(active, setup, terms.setupCommand, cwd)
    : { passed: true, output: '' };
  const result = setUp?.passed
    ? await runCommand(active, name, testCommand, cwd)
    : setUp && { ...setUp, inSetup: true };
  if (!result) {
    forgetCommands(active, [setup, name]);
    return testCommit(active, name, commit, testCommand);
  }
  await workspace.removeThrowAway(clone);
  return result;
}
