import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { countOf } from '../../src/overview/run-totals.ts';
import { tidyHistory } from '../../src/runs/history-upkeep.ts';
import { RunRows } from '../../src/runs/run-rows.ts';
import { RunStore } from '../../src/runs/run-store.ts';
import { DAY } from '../../src/text/time.ts';
import { inReview } from '../support/in-review.ts';
import { addPastRuns } from '../support/past-runs.ts';

test('a long history is indexed, read by page, and put right when its records change', async () => {
  const { world, app, issue } = await inReview();
  const { stateDir } = app;
  const past = addPastRuns(stateDir, app.runs[0], 300, Date.now() - DAY);
  const listed = async () => (await world.succeed('runs', '-n', 5, '--json')).json;
  const unindexed = await listed();
  await app.pass();
  expect(existsSync(join(stateDir, 'run-index/summary.json'))).toBe(true);
  const indexed = await listed();
  expect(indexed.runs).toEqual(unindexed.runs);
  const counts = ({ totals }) => Object.values(totals).map((all) => all.map(({ name, runs }) => [name, runs]));
  expect(counts(indexed)).toEqual(counts(unindexed));
  expect(indexed.totals.byInstance[0].costUsd).toBeCloseTo(3.01);

  issue.comment('Please add another file.');
  await app.pass();
  const runs = new RunStore(stateDir, expect.unreachable);
  const rows = () => new RunRows('app', runs);
  expect([countOf(rows().totals()), rows().ofTask('1').length]).toEqual([302, 2]);
  expect((await rows().page({ limit: 2, before: past[100] })).map(({ id }) => id)).toEqual([past[99], past[98]]);

  // Reading this record would report it as damaged.
  const oldest = join(stateDir, 'runs', `${past[0]}.json`);
  writeFileSync(oldest, 'not read');
  expect([countOf(rows().totals()), rows().ofTask('1001').length]).toEqual([302, 2]);

  rmSync(oldest);
  addPastRuns(stateDir, app.runs[0], 10, Date.now() - 30 * DAY);
  await tidyHistory({ name: 'app', stateDir, runs }, Date.now() + DAY);
  expect([countOf(rows().totals()), (await rows().page({})).length]).toEqual([311, 311]);
});
