// Short forms. Those of the locks, the board and most parsers stand with their own tests.
import { expect, test } from 'vitest';
import { faultTrial } from './faults.ts';
import { broken, tabulate } from './findings.ts';
import { fullDiskTrial, whyNoSmallDisk } from './full-disk.ts';
import { textTrial } from './generated-text.ts';
import { killTrial } from './kills.ts';
import { mergeTrial } from './merges.ts';
import { raceTrial } from './race.ts';

const slow = { timeout: 240_000 };
const expectToHold = (findings) => expect(broken(findings), tabulate(findings)).toEqual([]);

test('after kills of the supervisor each issue has one run, one pull request and one result', slow, async () => {
  expectToHold(await killTrial({ kills: 6, seed: 1, patienceMs: 120_000 }));
});

test('kills while a chain is restacked and merged lose no commit, and merge nothing twice', slow, async () => {
  expectToHold(await mergeTrial({ chains: 1, killsPerStage: 3, seed: 1 }));
});

test('of four workers that race while lists lag, one delivers each issue', slow, async () => {
  expectToHold(await raceTrial({ issues: 3, seed: 1 }));
});

test('when one request in five fails, the issues end as they do when none does', slow, async () => {
  expectToHold(await faultTrial({ issues: 4, seed: 1 }));
});

test('a full disk deletes nothing and leaves nothing half-written', slow, async (context) => {
  const obstacle = whyNoSmallDisk();
  if (obstacle && !process.env.CI) context.skip(obstacle);
  expect(obstacle).toBeUndefined();
  expectToHold(await fullDiskTrial({ issues: 1, growth: 4, seed: 1 }));
});

test('generated text crashes no parser', async () => {
  expectToHold(await textTrial({ texts: 50, patterns: 0, seed: 1 }));
});
