import { isMerging } from '../../merging/merge.ts';
import { TrialCalledOff } from '../../merging/trial-tests.ts';
import { trialOf } from '../../merging/trials.ts';
import { isPaused } from '../../queue/pause.ts';
import type { RunManager } from '../../runs/run-manager.ts';
import { messageOf } from '../../text/errors.ts';
import { MINUTE } from '../../text/time.ts';
import { counted } from '../../text/words.ts';
import type { Trial } from '../../workflow/merge-plan.ts';
import type { InstanceContext } from '../context.ts';
import type { Pass } from './pass.ts';

const PAUSE_AFTER_FAILURE = 15 * MINUTE;

/** Makes the trial merge once no more work is about to arrive, and gives way to any run. */
export class BackgroundTrial {
  /** Whether one has ended since the last pass. */
  isUnseen = false;
  #isRunning = false;
  #notBefore = 0;

  consider(context: InstanceContext, manager: RunManager, pass: Pass): void {
    const { base } = context.branchChecks;
    const { candidates, trial } = pass.trialStatus;
    this.isUnseen = false;
    if (!base || trial || candidates.length === 0 || this.#isRunning || Date.now() < this.#notBefore) return;
    const calledOff = (): string | undefined =>
      manager.activeRuns.length > 0 || isPaused(context.stateDir) || isMerging(context.stateDir)
        ? 'other work goes first'
        : undefined;
    if (calledOff() || !hasSettled(pass) || context.host.refusal(context.name)) return;

    const done = (found: Trial): void => {
      const left = found.faults.length > 0 ? `, and ${found.faults.length} left out` : '';
      if (candidates.length > 1)
        context.log(
          'info',
          `trial merge: ${found.order.length} ready${left}, after ${counted(found.testRuns, 'test run')}`,
        );
      this.isUnseen = true;
      context.host.wake(context.name);
    };
    const failed = (error: unknown): void => {
      if (error instanceof TrialCalledOff) return;
      this.#notBefore = Date.now() + PAUSE_AFTER_FAILURE;
      context.log('warn', `the trial merge could not be made: ${messageOf(error)}`);
    };
    this.#isRunning = true;
    const trying = trialOf(context, base, candidates, { calledOff }).finally(() => {
      this.#isRunning = false;
    });
    manager.track(trying.then(done, failed));
  }
}

/** What waits for a person, or for a resting account, will not arrive soon. */
function hasSettled({ blockers, entries, wrote }: Pass): boolean {
  return (
    !wrote &&
    // A run may have ended since the pass saw it, and its work would be missing from the trial.
    !entries.some(({ occupied }) => occupied) &&
    [...blockers.values()].every(
      ({ scope, until, probe }) => scope === 'task' || scope === 'held' || until || probe?.accounts.length,
    )
  );
}
