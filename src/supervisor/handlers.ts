import { resumed } from '../accounts/health.ts';
import { resumedText } from '../accounts/rows.ts';
import type { InstanceEntry } from '../config/registry.ts';
import { pastLog } from '../logs/past.ts';
import type { ActionResult } from '../operator/actions.ts';
import { newestRuns } from '../runs/run-rows.ts';
import { readPrompt } from '../runs/run-store.ts';
import { Refusal } from '../text/errors.ts';
import { counted } from '../text/words.ts';
import { backupDiffOf, backupRows } from '../workspace/backups/rows.ts';
import type { InstanceSet } from './instance-set.ts';
import type { Overview } from './overview.ts';
import type { Action } from './protocol.ts';
import type { Handlers } from './server.ts';

/** How the supervisor answers each method of the socket. */
export function handlersOf(instanceSet: InstanceSet, overview: Overview, drain: () => ActionResult): Handlers {
  const instanceOf = (name: string) => instanceSet.require(name).instance;
  const entries = (name?: string): InstanceEntry[] =>
    name === undefined ? [...instanceSet.byName.values()].map((supervised) => supervised.instance) : [instanceOf(name)];

  return {
    refresh: () => overview.refreshAccounts(),
    snapshot: () => overview.snapshot(),
    pastLog: (filter, count) => pastLog(entries(filter.instance), filter, count),
    act: (action) => act(instanceSet, action),
    planMerge: ({ instance, ...request }) => instanceOf(instance).planMerge(request),
    merge: (plan) => instanceOf(plan.instance).merge(plan),
    detail: ({ instance, id }) => instanceOf(instance).detail(id),
    show: ({ instance, id }) => instanceOf(instance).show(id),
    diff: async ({ instance, id }) => ({ text: await instanceOf(instance).diff(id) }),
    runs: ({ instance, ...page }) =>
      newestRuns(
        entries(instance).map(({ name }) => instanceOf(name).runRows),
        page,
      ),
    prompt: ({ instance, id }) => ({ text: readPrompt(instanceOf(instance).stateDir, id) }),
    backups: ({ instance }) => backupRows(entries(instance)),
    backupDiff: async ({ instance, id }) => ({
      text: await backupDiffOf(instanceOf(instance), id, instanceSet.host.env),
    }),
    drain,
  };
}

async function act(instanceSet: InstanceSet, action: Action): Promise<ActionResult> {
  if (action.type === 'resume-account') return resumeAccount(instanceSet, action.account);
  const { instance, tickTimer } = instanceSet.require(action.instance);
  if (action.type !== 'tick') return instance.act(action).finally(() => instanceSet.host.changed(instance.name));
  const pass = await tickTimer.wake();
  if (!pass) throw new Error(`The supervisor let go of ${instance.name} before it could tick.`);
  if (pass.busy) return { message: `Another process is driving ${instance.name}, so the supervisor left it alone.` };
  if (pass.failure) throw new Error(`${instance.name}: ${pass.failure}`);
  const waits = pass.waitsFor.length > 0 ? ` It waits for ${pass.waitsFor.join(' or ')}.` : '';
  return { message: `The supervisor ticked ${instance.name} and started ${counted(pass.started, 'run')}.${waits}` };
}

async function resumeAccount(instanceSet: InstanceSet, name: string): Promise<ActionResult> {
  const addresses = instanceSet.storeAddresses().get(name);
  if (!addresses) throw new Refusal(`No instance uses an account named "${name}". See: ccloop accounts list`);
  for (const place of addresses) await (await instanceSet.host.accounts(place)).update(name, resumed);
  for (const { instance, tickTimer } of instanceSet.byName.values()) {
    if (instance.accountsInUse().some(({ key }) => key === name)) void tickTimer.wake();
  }
  return { message: resumedText(name, [await instanceSet.host.accountRow(name, addresses[0])]) };
}
