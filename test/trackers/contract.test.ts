// Gitea is held to the contract in test/real/gitea.test.ts.
import { describe } from 'vitest';
import { BoardTracker } from '../../src/trackers/board/board-tracker.ts';
import { scratch } from '../support/scratch.ts';
import { filter, holdToContract } from './contract.ts';
import { rig } from './github/rig.ts';

const STORES = {
  GitHub: async () => {
    const { worker } = await rig();
    return (name) => worker(name, { filter });
  },
  'the board': async () => {
    const root = scratch();
    return (name, reviewed) =>
      new BoardTracker({
        root,
        filter,
        worker: { name, model: 'claude', level: 'L4' },
        reviewer: reviewed ? { name: 'second', model: 'gpt', level: 'L4' } : undefined,
      });
  },
};

describe.each(Object.keys(STORES))('%s as a tracker', (store) => holdToContract(STORES[store]));
