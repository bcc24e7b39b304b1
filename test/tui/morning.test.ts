import { expect, test } from 'vitest';
import { Refusal } from '../../src/text/errors.ts';
import { openConsole } from './console.ts';
import { detailOf, instance, task } from './made-up-rows.ts';

const CAUSE = "Error: ENOENT: no such file or directory, open '/no/config.json'";
const size = { files: 2, added: 120, removed: 8 };

function ready(name, id, order, more = {}) {
  const delivery = { headline: `Summary of ${id}`, size, tests: 'passed', order, tried: true, ...more };
  return task(name, id, 'review', `Title of ${id}`, 'Delivered 1 commit', { group: 'ready', delivery });
}

function night(more = []) {
  const inReview = (id, reason, group, delivery) => task('api', id, 'review', 'Other', reason, { group, delivery });
  return {
    instances: [instance('api'), instance('docs', { accepted: [{ ...ready('docs', 'T1', 1), actions: [] }] })],
    tasks: [
      task('api', '1', 'stuck', 'Read the config', 'The tests failed: dead letter after 3 runs.', { cause: CAUSE }),
      ready('api', '2', 2, { buildsOn: ['#3'], checks: 'passing', review: 'approved' }),
      ready('api', '3', 1),
      inReview('4', 'conflicts with main in a.txt', 'waiting', { conflicts: ['a.txt'] }),
      inReview('5', 'PR #9 was merged', 'done', { merged: true, size }),
      ...more,
    ],
  };
}

const named = (id) => ({ id, ref: `#${id}`, title: `Title of ${id}` });
const planOf = (name, ids, leftOut = []) => ({
  ...{ instance: name, base: 'main', method: 'merge', testCommand: 'npm test', leftOut },
  steps: ids.map((id) => ({ ...named(id), commit: `c0ffee${id}` })),
});

test('at 80x24 rows tell work apart, and the digest groups them and takes the keys for issues', async (context) => {
  const detail = ({ id }) => ({
    ...detailOf({ state: 'review', id }),
    ...(id === '1' ? { causeLines: [CAUSE, 'not ok 3 - loads'] } : { findings: 'The lock is never released.' }),
  });
  const { terminal, supervisor } = await openConsole(context, { rows: night(), handlers: { detail } });
  await terminal.sees(
    /stuck +api +#1 .*The tests failed: Error: ENOENT/,
    /ready +api +#2 .*on #3 \+120 −8 ✓tests ✓CI ✓appro/,
    /conflict +api +#4/,
    /merged +api +#5/,
    CAUSE,
    'not ok 3 - loads',
    '1 needs you · 3 ready to merge (press 7)',
  );

  await terminal.press('7');
  const screen = await terminal.sees(
    /Needs you[\s\S]*#1 [\s\S]*ENOENT[\s\S]*in this order.*\n.*#3 +Summary of 3.*\n.*#2 .*✓approved.*\n.*T1[\s\S]*Waiting.*\n.*#4/,
    /Last 12h +\$[\d.]+ in 9 runs · account-a \$/,
  );
  expect(screen).not.toContain('#5');
  await terminal.press('j', 'Enter');
  await terminal.sees('api #3 · ready', 'Summary of 3', 'The lock is never released.');
  await terminal.press('Escape');
  await terminal.sees('in this order');
  await terminal.press('k', 'r', 'y');
  await terminal.sees('Did reopen.');
  expect(supervisor.acted).toEqual([{ type: 'reopen', instance: 'api', task: '1' }]);
});

test('m takes no y before its plan is shown, and sends that very plan', async (context) => {
  const plan = planOf('api', ['3', '2']);
  const [asked, merged] = [[], []];
  let finishTrial = () => {};
  const handlers = {
    planMerge: (request) => {
      asked.push(request);
      return new Promise((resolve) => {
        finishTrial = () => resolve(plan);
      });
    },
    merge: (agreed) => {
      merged.push(agreed);
      return { instance: 'api', merged: ['3', '2'].map(named), queued: [], failed: [] };
    },
  };
  const { terminal } = await openConsole(context, { rows: night(), handlers });
  await terminal.press('m');
  await terminal.sees('api #1 has no commits in review.');
  await terminal.press('Space', 'Space', 'm', 'y');
  await terminal.sees('Making the trial merge of api', 'nothing here to agree to');
  await expect.poll(() => asked).toEqual([{ instance: 'api', tasks: ['2'] }]);
  finishTrial();
  await terminal.sees('Merge 2 tasks, and leave out 1?', 'no commits in review: api #1', '1. c0ffee3 #3');
  expect(merged).toEqual([]);
  await terminal.press('y');
  await terminal.sees('Merged 2 tasks.');
  expect(merged).toEqual([plan]);
});

test('M scrolls through a long plan, goes on past a failing instance, and shows a refusal whole', async (context) => {
  const ids = Array.from({ length: 30 }, (_, at) => `${at + 10}`);
  const refusal = 'GitHub refused: A review is required.';
  const handlers = {
    planMerge: (request) => {
      if (request.instance === 'docs') throw new Refusal('main has uncommitted work.');
      return planOf('api', ids, [{ ...named('4'), reason: 'its checks fail' }]);
    },
    merge: () => {
      const failed = [{ ...named('10'), reason: refusal }];
      return { instance: 'api', merged: ids.slice(1).map(named), queued: [], failed };
    },
  };
  const rows = night(ids.map((id) => ready('api', id, Number(id))));
  const { terminal } = await openConsole(context, { rows, handlers });
  await terminal.press('7', 'G');
  await terminal.sees(/▸ api +#4 /);
  await terminal.press('M');
  await terminal.sees('Merge 30 tasks, and leave out 1?', 'docs is left out: main has uncommitted work.', 'j k scroll');
  await terminal.press('G');
  await terminal.sees('#4 Title of 4: its checks fail');
  await terminal.press('y');
  await terminal.sees('Merged 29 of 30 tasks', refusal);
});
