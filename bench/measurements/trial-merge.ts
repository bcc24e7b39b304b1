import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { atMost } from '../figures.ts';

/** Counts its runs in a trial merge, and fails if the tree has all the files that `clash` names. */
const TESTS = `
case $PWD in *trial*) echo >>"$SHARED/trials";; esac
test -f clash || exit 0
for file in $(cat clash); do test -f "$file" || exit 0; done
exit 1`;

/** How often the tests run in the trial merge of a night's pull requests. */
export async function* trialMerge({ world, quick }) {
  const count = quick ? 6 : 30;
  const counter = join(world.shared, 'trials');
  writeFileSync(counter, '');
  const app = world.instance({
    // By its task's number, since GitHub's limit on new comments may change the order of the runs.
    script: [{ steps: [{ shell: 'touch "file-$(basename "$PWD")" && git add . && git commit -qm Work' }] }],
    files: { 'tests.sh': TESTS },
    policy: { TEST_COMMAND: 'sh tests.sh' },
    settings: { MAX_OPEN_REVIEWS: count },
  });
  for (let number = 0; number < count; number++) app.queue();
  const supervisor = await world.supervise();
  for (const giveUpAt = Date.now() + 900_000; !app.log.includes(`trial merge: ${count} ready`); await sleep(200)) {
    if (Date.now() > giveUpAt) throw new Error(`No trial merge:\n${app.log}`);
  }
  await supervisor.kill('SIGTERM');

  const runsFor = async (expected) => {
    const [{ steps, leftOut }] = (await world.succeed('merge', '--all', '--dry-run', '--json')).json.plans;
    const found = leftOut.map(({ ref, reason }) => `${ref}: ${reason}`).join();
    if (found !== expected || steps.length + leftOut.length !== count) throw new Error(`It left out: ${found}`);
    const runs = readFileSync(counter, 'utf8').length;
    writeFileSync(counter, '');
    if (runs === 0) throw new Error('No test run was counted.');
    return runs;
  };
  yield atMost(1, '', `Test runs, ${count} pull requests that agree`, await runsFor(''), 'the night, and the plan');

  const places = [1, count / 2, count];
  const runs = [];
  for (const place of places) {
    app.repo.commit('main', { clash: `file-${place}` });
    runs.push(await runsFor(`#${place}: the tests fail on top of main`));
  }
  yield atMost(8, '', 'With one at fault', Math.max(...runs), `${runs.join(', ')} for #${places.join(', #')}`);

  // Two searches by halves, the whole before and after, and the culprit alone.
  const mostForPair = 2 * Math.ceil(Math.log2(count)) + 3;
  app.repo.commit('main', { clash: `file-2 file-${count - 1}` });
  const pair = await runsFor(`#${count - 1}: the tests fail together with #2`);
  yield atMost(mostForPair, '', 'With two that fail together, both named', pair);
}
