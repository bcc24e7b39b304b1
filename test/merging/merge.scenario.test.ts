import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withStandaloneInstance } from '../../src/cli/standalone-instance.ts';
import { doing, pullOf, untilQuiet } from '../support/night.ts';
import { scenario } from '../support/scenario.ts';

const TEST_COMMAND = 'if [ -f cat -a -f mouse ]; then echo "Error: the cat ate the mouse"; exit 1; fi';

async function nightOf(titles, options = {}) {
  const world = await scenario();
  const app = world.instance({ script: titles.map((title) => doing(title, `touch ${title}`)), ...options });
  const issues = titles.map((title) => app.queue({ title }));
  await untilQuiet(app);
  return { world, app, pulls: issues.map((issue) => pullOf(app, issue)) };
}

test('two that pass alone and fail together are named, and all but one of them is merged', async () => {
  const { world, app, pulls } = await nightOf(['cat', 'dog', 'mouse', 'owl'], { policy: { TEST_COMMAND } });

  const { stdout } = await world.succeed('digest');
  expect(stdout).toContain(
    'Needs you (1)\n  app #3 mouse: the tests fail together with #1: Error: the cat ate the mouse\n',
  );
  expect(stdout).toMatch(
    /Ready to merge \(3\)\n {2}app #1 cat: \+0 −0 · tests pass · cat\n.*#2.*\n.*#4[\s\S]*default: \$0\.04 in 4 runs/,
  );

  await world.supervise();
  const { json } = await world.succeed('merge', '--all', '--yes', '--json');
  expect(json.plans[0].leftOut).toMatchObject([{ ref: '#3', reason: 'the tests fail together with #1' }]);
  expect(pulls.map(({ merged }) => merged)).toEqual([true, true, false, true]);
  expect(app.repo.files('main')).toEqual(['.ccloop-policy.env', 'README.md', 'cat', 'dog', 'owl']);
  expect((await world.succeed('digest', '--json')).json.ready).toEqual([]);
});

test('a merge leaves out what is not fit, shows a refusal as it is, and takes no commit that it did not show', async () => {
  const { world, app, pulls } = await nightOf(['red', 'doubted', 'guarded', 'moved', 'fine'], {
    policy: { FIX_FAILING_CHECKS: false },
  });
  const [red, doubted, guarded, moved, fine] = pulls;
  app.repo.mergesAsync = false;
  red.setCheck('unit', 'failure');
  doubted.review('', { state: 'CHANGES_REQUESTED' });
  fine.review('', { state: 'CHANGES_REQUESTED', by: 'visitor' });
  guarded.refusal = 'At least 1 approving review is required.';

  const result = await withStandaloneInstance(world, app, async (instance) => {
    const plan = await instance.planMerge({});
    expect(plan.leftOut.map(({ reason }) => reason)).toEqual(['its checks fail', 'changes are requested']);
    app.repo.commit(moved.branch, { unseen: 'x' });
    return instance.merge(plan);
  });

  expect(result.failed.map(({ title, reason }) => [title, reason])).toEqual([
    ['moved', 'its branch has moved since the plan was shown'],
    ['guarded', 'GitHub refused: At least 1 approving review is required.'],
  ]);
  expect(pulls.filter(({ merged }) => merged)).toEqual([fine]);
  const { needsYou } = (await world.succeed('digest', '--json')).json;
  expect(needsYou.find(({ title }) => title === 'guarded').line).toContain('1 approving review');
});

test('the cause of a failure is on the first screen, and DIGEST_AT sends one notification for all instances', async () => {
  const world = await scenario();
  const failing = "test ! -f broken || node -e \"require('fs').readFileSync('/no/config.json')\"";
  const settings = { MAX_ATTEMPTS: 1, NOTIFY_COMMAND: 'cat >> "$SHARED/told"' };
  const app = world.instance({
    script: [doing('broken', 'touch broken')],
    policy: { TEST_COMMAND: failing },
    settings,
  });
  const other = world.instance({ name: 'other', settings });
  app.queue({ title: 'broken' });
  await untilQuiet(app);

  const cause = "Error: ENOENT: no such file or directory, open '/no/config.json'";
  expect((await world.succeed('status')).stdout).toContain(`dead letter after 1 run: ${cause}`);
  expect(app.log).not.toMatch(/ at .*node:/);
  expect((await world.succeed('runs', '--since', '1h')).stdout).toContain('tests failed');

  for (const instance of [other, app, other]) {
    instance.set({ DIGEST_AT: new Date(Date.now() - 3_600_000).toTimeString().slice(0, 2).concat(':00') });
    await instance.pass();
  }
  const told = readFileSync(join(world.shared, 'told'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(told.filter(({ event }) => event === 'digest')).toMatchObject([{ text: expect.stringContaining(cause) }]);
});
