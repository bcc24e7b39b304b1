import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { identify } from '../../src/processes/identity.ts';
import { rig } from '../sandbox/rig.ts';
import { needs } from '../support/needs.ts';
import { scenario } from '../support/scenario.ts';
import { shownTask } from '../support/socket.ts';
import { standIns } from '../support/stand-ins.ts';

const linesOf = (file) => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : []);

test('as on macOS: it stays awake only while work waits, and calls ps sparingly', async (context) => {
  needs(context, '/bin/ps');
  const world = await scenario();
  const [psCalls, awake] = [join(world.home, 'ps-calls'), join(world.home, 'awake')];
  const calls = standIns(world, { caffeinate: `echo $$ >>'${awake}'; exec sleep 99` });
  const preload = JSON.stringify(join(import.meta.dirname, '../support/as-macos.cjs'));
  Object.assign(world.env, { NODE_OPTIONS: `--require ${preload}`, PS_CALLS: psCalls });
  const isAwake = () => linesOf(awake).some((pid) => identify(Number(pid)));
  const app = world.instance({
    script: [{ nth: 1, steps: [{ end: 'usage-limit' }] }, { steps: [{ commit: 'a.txt' }] }],
    settings: { SANDBOX: 'off' },
  });
  const issue = app.queue();
  const { pid } = await world.supervise();

  await shownTask(app, 1).toMatch(/^todo: default rests/);
  await expect.poll(isAwake).toBe(true);
  expect(calls()).toContain(`caffeinate -i -s -w ${pid}`);
  await world.succeed('accounts', 'resume', 'default');
  await expect.poll(() => issue.state).toBe('ai-review');
  await expect.poll(isAwake).toBe(false);
  expect(linesOf(psCalls).length).toBeLessThan(40);
});

test.runIf(process.platform === 'darwin')('Seatbelt starts a program and holds it', async () => {
  expect(await rig().sandbox.fault()).toBeUndefined();
});
