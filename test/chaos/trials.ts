// Every trial at its full count, which `sized` scales. chaos.test.ts has their short forms.
import { join } from 'node:path';
import { killAtEveryStep, raceToClaim } from '../board/board-trials.ts';
import { lockTrial } from '../locks/lock-trial.ts';
import { faultTrial } from './faults.ts';
import { atLeast, exactly, noted } from './findings.ts';
import { fullDiskTrial, whyNoSmallDisk } from './full-disk.ts';
import { textTrial } from './generated-text.ts';
import { killTrial } from './kills.ts';
import { mergeTrial } from './merges.ts';
import { raceTrial } from './race.ts';
import { inWorld } from './trial-world.ts';

export const TRIALS = {
  kills: {
    about: 'kill -9 of the supervisor at random moments',
    run: (sized, seed) => killTrial({ kills: sized(300), seed }),
  },
  merges: {
    about: 'kill -9 at random moments of restacking and merging',
    run: (sized, seed) => mergeTrial({ chains: sized(5), seed }),
  },
  race: {
    about: '4 workers race for issues, with lagging reads',
    run: (sized, seed) => raceTrial({ issues: sized(250), seed }),
  },
  faults: {
    about: 'one GitHub request in five fails',
    run: (sized, seed) => faultTrial({ issues: sized(50), seed }),
  },
  locks: {
    about: 'lock rounds under random SIGSTOP and SIGKILL',
    async run(sized, seed) {
      const { rounds, stops, kills, takeovers, doubleHolds } = await lockTrial({ rounds: sized(5000), seed });
      return [
        atLeast(sized(5000), 'rounds', rounds),
        noted('SIGSTOPs', stops),
        atLeast(1, 'SIGKILLs', kills),
        noted('takeovers from a dead holder', takeovers),
        exactly(0, 'times with two holders', doubleHolds),
      ];
    },
  },
  commits: {
    about: 'a kill at every step of a board commit',
    run: () =>
      inWorld({}, async ({ root }) => {
        const { kills, leftPending, leftHalfALine } = await killAtEveryStep(root);
        return [
          atLeast(1, 'kills, each followed by an audit that passed', kills),
          atLeast(1, '  that left a commit to roll forward', leftPending),
          atLeast(1, '  that left half a line', leftHalfALine),
        ];
      }),
  },
  claimers: {
    about: 'many processes claim one task on a board',
    run: (sized) =>
      inWorld({}, async ({ root }) => {
        const { winners, toldTaken } = await raceToClaim(join(root, 'board'), sized(50));
        return [exactly(1, 'winners', winners), exactly(sized(50) - 1, 'told that it is taken', toldTaken)];
      }),
  },
  disk: {
    about: 'the disk is full during a backup or a state write',
    whyNot: whyNoSmallDisk,
    run: (sized, seed) => fullDiskTrial({ issues: sized(5), growth: 1.7, seed }),
  },
  text: {
    about: 'generated text into every parser',
    run: (sized, seed) => textTrial({ texts: sized(3000), patterns: sized(150), seed }),
  },
};
