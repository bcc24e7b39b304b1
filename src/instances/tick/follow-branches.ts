// What a tick does about delivered branches: it has git check them, and says what only a person can fix.
import { refusalsAmong } from '../../merging/refusals.ts';
import { earlierFaults, knownTrial } from '../../merging/trials.ts';
import { tellOperator } from '../../notifications/tell-operator.ts';
import { examine, planOfSituation, type TaskPlan, withStep } from '../../queue/plan-tasks.ts';
import { messageOf } from '../../text/errors.ts';
import type { TrialStatus } from '../../workflow/merge-plan.ts';
import { candidatesAmong, whyNotReady } from '../../workflow/readiness.ts';
import { whyHeld } from '../../workflow/stack.ts';
import { type Situation, wait } from '../../workflow/step.ts';
import { isUnmerged } from '../../workflow/updates.ts';
import type { InstanceContext } from '../context.ts';

export interface Followed {
  trialStatus: TrialStatus;
  /** A board's finished tasks that are not merged. */
  accepted: TaskPlan[];
  /** Whether a check has given a task a run to start. */
  hasNewRun: boolean;
}

/** Gives the entries that are not `busy` the step that follows from the checks. Unless `asksGit`, the last checks stand. */
export async function followBranches(
  context: InstanceContext,
  entries: TaskPlan[],
  busy: Set<string>,
  asksGit: boolean,
): Promise<Followed> {
  const { branchChecks, tracker } = context;
  const resting = entries.filter(({ task }) => !busy.has(task.id));
  const finished: Situation[] = [];
  for (const task of tracker.accepted?.() ?? []) finished.push(await examine(context, task));
  const situationsOf = (plans: TaskPlan[]): Situation[] => plans.flatMap(({ situation }) => situation ?? []);
  if (asksGit) {
    await branchChecks
      .refresh(context, [...situationsOf(resting), ...finished])
      .catch((error) => context.log('warn', `cannot check the branches in review: ${messageOf(error)}`));
  }

  let hasNewRun = false;
  for (const entry of resting) {
    const { situation, step } = entry;
    if (!situation) continue;
    if (branchChecks.of(situation) !== situation.branchCheck) {
      Object.assign(entry, planOfSituation(withStep(context, situation)));
      hasNewRun ||= entry.step.type === 'run' && step.type !== 'run';
    }
    await tellIfHeld(context, situation);
  }
  const { base } = branchChecks;
  const accepted = finished
    .map((situation) => withStep(context, situation))
    .filter(isUnmerged)
    .map((situation) => planOfSituation({ ...situation, step: wait(whyAcceptedWaits(situation, base?.branch)) }));

  const candidates = base ? candidatesAmong(situationsOf([...resting, ...accepted]), base.branch) : [];
  const trial = base && candidates.length > 0 ? knownTrial(context, base, candidates) : undefined;
  const faults =
    candidates.length === 0
      ? []
      : [
          ...(trial?.faults ?? earlierFaults(context, candidates)),
          ...refusalsAmong(context.stateDir, situationsOf(resting)),
        ];
  return { accepted, hasNewRun, trialStatus: { base: base?.branch ?? '', candidates, trial, faults } };
}

/** A board starts no run on a task that is done. */
function whyAcceptedWaits(situation: Situation, base = ''): string {
  const obstacle = whyNotReady(situation, base);
  return obstacle ? `${obstacle}; it is done on the board, so merge it by hand` : 'accepted, and not merged yet';
}

async function tellIfHeld(context: InstanceContext, { task, history, parents }: Situation): Promise<void> {
  const held = history.owner === context.rules.worker.name && history.pull?.state !== 'merged' && whyHeld(parents);
  if (!held) return;
  const notice = { key: `held ${task.id} ${history.round} ${held}`, text: `${task.ref} ${task.title} is ${held}.` };
  await tellOperator(context, { ...notice, event: 'held', task: task.id, url: history.pull?.url ?? task.url });
}
