import type { InstanceRow } from '../../overview/rows.ts';
import type { Action } from '../../supervisor/protocol.ts';
import type { Store } from '../store/store.ts';
import type { Binding } from './binding.ts';
import { perform } from './perform.ts';

export const INSTANCE_KEYS: Binding[] = [
  {
    keys: ['t'],
    help: 'Tick now: look for work without waiting for the next poll',
    hint: 'tick now',
    ...onInstances('tick', 'Ticking', () => true, 'No instance is selected.'),
  },
  {
    keys: ['p'],
    help: 'Pause: stop its agents, keep their progress, start nothing new',
    hint: 'pause',
    ...onInstances('pause-instance', 'Pausing', (row) => row.health !== 'paused', 'It is paused already.'),
  },
  {
    keys: ['u'],
    help: 'Unpause: its agents resume where they stopped',
    hint: 'unpause',
    ...onInstances('unpause-instance', 'Unpausing', (row) => row.health === 'paused', 'It is not paused.'),
  },
  {
    keys: ['u', 'r'],
    scopes: ['Accounts'],
    help: 'Resume a resting or parked account',
    hint: 'resume',
    acts: true,
    disabled: (store) =>
      unavailableAccounts(store).length > 0 ? undefined : 'Only a resting or parked account can be resumed.',
    run: (store) => {
      const requests = unavailableAccounts(store).map(({ name }) =>
        request(name, { type: 'resume-account', account: name }),
      );
      store.accounts.clearMarks();
      void perform(store, 'Resuming', requests);
    },
  },
];

function onInstances(
  type: 'tick' | 'pause-instance' | 'unpause-instance',
  doing: string,
  applies: (row: InstanceRow) => boolean,
  otherwise: string,
): Omit<Binding, 'keys' | 'help'> {
  return {
    scopes: ['Instances'],
    acts: true,
    disabled: ({ instances }) => {
      if (!instances.selected) return 'No instance is selected.';
      return instances.targets.some(applies) ? undefined : otherwise;
    },
    run: (store) => {
      const requests = store.instances.targets
        .filter(applies)
        .map(({ name }) => request(name, { type, instance: name }));
      store.instances.clearMarks();
      void perform(store, doing, requests);
    },
  };
}

function request(name: string, action: Action) {
  return { name, action };
}

function unavailableAccounts({ accounts }: Store) {
  return accounts.targets.filter(({ state }) => state === 'resting' || state === 'parked');
}
