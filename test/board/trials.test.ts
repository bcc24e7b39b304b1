import { expect, test } from 'vitest';
import { scratch } from '../support/scratch.ts';
import { killAtEveryStep, raceToClaim } from './board-trials.ts';

test('of 12 processes that claim one task, one wins and the rest exit 3', async () => {
  expect(await raceToClaim(scratch(), 12)).toEqual({ winners: 1, toldTaken: 11 });
});

test('a kill at each step of a commit rolls forward', async () => {
  expect(await killAtEveryStep(scratch())).toEqual({ kills: 15, leftPending: 10, leftHalfALine: 2 });
});
