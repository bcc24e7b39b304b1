// Runs the project's tests on a trial merge: in the sandbox, with no account, and one at a time on this machine.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { InstanceContext } from '../instances/context.ts';
import { withMutex } from '../locks/mutex.ts';
import { stopRunner } from '../runner/runner.ts';
import { watchCommand } from '../runner/watch.ts';
import { explainCommand, startCommand, throwIfCommandNeverStarted } from '../runs/start-command.ts';
import { homeOf } from '../storage/home.ts';
import { trialRunnerDir } from '../storage/state-dir.ts';
import { SECOND } from '../text/time.ts';
import type { Check } from '../workflow/run.ts';

const CLONE = 'trial';

/** Says why the trial should end early, if it should. */
export type CalledOff = () => string | undefined;

export class TrialCalledOff extends Error {}

export function testTrial(
  context: InstanceContext,
  base: string,
  commit: string,
  calledOff: CalledOff,
): Promise<Check> {
  const { workspace, settings, host, stateDir } = context;
  return withMutex(join(homeOf(host.env), 'locks/trial-tests'), async () => {
    // A process that was killed leaves its command running.
    await stopRunner(trialRunnerDir(stateDir));
    await workspace.throwAways.remove(CLONE);
    const cwd = await workspace.throwAways.open(CLONE, base, commit, { withCopies: true });
    try {
      let result: Check = { passed: true, output: '' };
      for (const line of [settings.SETUP_COMMAND, settings.TEST_COMMAND]) {
        if (line && result.passed) result = await run(context, { line, cwd, base }, calledOff);
      }
      return result;
    } finally {
      await workspace.throwAways.remove(CLONE);
    }
  });
}

async function run(
  context: InstanceContext,
  command: { line: string; cwd: string; base: string },
  calledOff: CalledOff,
): Promise<Check> {
  const dir = trialRunnerDir(context.stateDir);
  rmSync(dir, { recursive: true, force: true });
  await startCommand(context, dir, {
    ...command,
    task: CLONE,
    timeoutMs: context.settings.RUN_TIMEOUT_SECONDS * SECOND,
  });
  let reason: string | undefined;
  const stopRequested: CalledOff = () => (reason ??= calledOff());
  const { passed, output } = explainCommand(context, dir, await watchCommand(dir, { stopRequested }));
  await throwIfCommandNeverStarted(context, dir, command.cwd);
  rmSync(dir, { recursive: true, force: true });
  if (reason && !passed) throw new TrialCalledOff(reason);
  return { passed, output: context.hide(output) };
}
