import { resumed } from '../accounts/health.ts';
import type { InstanceEntry } from '../config/registry.ts';
import { pastLog } from '../logs/past.ts';
import { readPrompt } from '../runs/run-store.ts';
import { Refusal } from '../text/errors.ts';
import { counted } from '../text/words.ts';
import type { ActionResult } from '../workflow/overview.ts';
import { backupDiffOf, backupRows } from '../workspace/backups/rows.ts';
import type { InstanceSet } from './instance-set.ts';
import type { Overview } from './overview.ts';
import type { Action } from './protocol.ts';
import type { Handlers } from './server.ts';

/** How the supervisor answers each method of the socket. */
export function handlersOf(fleet: InstanceSet, overview: Overview, drain: () => ActionResult): Handlers {
  const instanceOf = (name: string) => fleet.member(name).instance;
  const entries = (name?: string): InstanceEntry[] =>
    name === undefined ? [...fleet.members.values()].map((member) => member.instance) : [instanceOf(name)];

  return {
    refresh: () => overview.refreshAccounts(),
    snapshot: () => overview.snapshot(),
    pastLog: (filter, count) => pastLog(entries(filter.instance), filter, count),
    act: (action) => act(fleet, action),
    detail: ({ instance, id }) => instanceOf(instance).detail(id),
    diff: async ({ instance, id }) => ({ text: await instanceOf(instance).diff(id) }),
    runs: ({ instance }) =>
      entries(instance)
        .flatMap((entry) => instanceOf(entry.name).runRows.list())
        .sort((a, b) => (a.startedAt < b.startedAt ? 1 : -1)),
    prompt: ({ instance, id }) => ({ text: readPrompt(instanceOf(instance).stateDir, id) }),
    backups: ({ instance }) => backupRows(entries(instance)),
    backupDiff: async ({ instance, id }) => ({ text: await backupDiffOf(instanceOf(instance), id, fleet.host.env) }),
    drain,
  };
}

async function act(fleet: InstanceSet, action: Action): Promise<ActionResult> {
  if (action.type === 'resume-account') return resumeAccount(fleet, action.account);
  const { instance, tickTimer } = fleet.member(action.instance);
  if (action.type !== 'tick') return instance.act(action).finally(() => fleet.host.changed(instance.name));
  const pass = await tickTimer.wake();
  if (!pass) throw new Error(`The supervisor let go of ${instance.name} before it could tick.`);
  if (pass.busy) return { message: `Another process is driving ${instance.name}, so the supervisor left it alone.` };
  if (pass.failure) throw new Error(`${instance.name}: ${pass.failure}`);
  const waits = pass.waitsFor.length > 0 ? ` It waits for ${pass.waitsFor.join(' or ')}.` : '';
  return { message: `The supervisor ticked ${instance.name} and started ${counted(pass.started, 'run')}.${waits}` };
}

async function resumeAccount(fleet: InstanceSet, name: string): Promise<ActionResult> {
  const places = fleet.storeAddresses().get(name);
  if (!places) throw new Refusal(`No instance uses an account named "${name}". See: ccloop accounts list`);
  for (const place of places) await (await fleet.host.accounts(place)).update(name, resumed);
  for (const { instance, tickTimer } of fleet.members.values()) {
    if (instance.accountsInUse().some(({ key }) => key === name)) void tickTimer.wake();
  }
  return { message: `Resumed ${name}.` };
}
