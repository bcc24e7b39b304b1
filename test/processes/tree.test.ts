import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test } from 'vitest';
import { identify, isAlive } from '../../src/processes/identity.ts';
import { processTable, psTable } from '../../src/processes/process-table.ts';
import { endTree, RUN_TAG } from '../../src/processes/tree.ts';
import { start } from '../locks/programs.ts';
import { needs } from '../support/needs.ts';

/** Runs a script that prints the pids of its children. */
async function family(script) {
  const tag = randomUUID();
  const started = start('/bin/sh', ['-c', script], { [RUN_TAG]: tag });
  const leader = identify(started.child.pid);
  onTestFinished(() => endTree(leader, tag, 0));
  const children = (await started.said()).split(' ').map((pid) => identify(Number(pid)));
  return { ...started, tag, leader, children };
}

test('it ends children that ignore SIGTERM, dropped the tag or left the group, and no stranger', async (context) => {
  needs(context, 'setsid');
  const stranger = await family('sleep 99 & echo $!; wait');
  const { leader, tag, children } = await family(
    `trap '' TERM; a=$(env -i sleep 99 >&- & echo $!); b=$(setsid sleep 99 >&- & echo $!); env -i setsid sleep 99 & echo $a $b $!; wait`,
  );
  await endTree(leader, tag, 50);
  expect([leader, ...children].map(isAlive)).toEqual([false, false, false, false]);
  expect([stranger.leader, ...stranger.children].map(isAlive)).toEqual([true, true]);
});

test('it works after the leader has died', async () => {
  const { leader, tag, children, kill } = await family('sleep 99 & a=$!; env -i sleep 99 & echo $a $!; wait');
  await kill();
  await endTree(leader, tag);
  expect(children.map(isAlive)).toEqual([false, false]);
});

test('a stopped runner still gets to handle SIGTERM', async () => {
  const { leader, tag, child, exited } = await family(`trap 'exit 7' TERM; sleep 99 & echo $!; wait; sleep 99`);
  child.kill('SIGSTOP');
  await endTree(leader, tag, 30_000);
  expect((await exited)[0]).toBe(7);
});

test('a pid that now belongs to another process is not signalled', async () => {
  const { leader, children } = await family('sleep 99 & echo $!; wait');
  await endTree({ ...leader, startTime: 'earlier' }, randomUUID(), 0);
  expect([leader, ...children].map(isAlive)).toEqual([true, true]);
});

test('a zombie is dead', async () => {
  const { children } = await family('sleep 99 & echo $!; exec sleep 99');
  process.kill(children[0].pid, 'SIGKILL');
  await expect.poll(() => isAlive(children[0])).toBe(false);
});

test('ps, which macOS relies on, sees the same processes', async (context) => {
  needs(context, '/bin/ps');
  const { leader, children, tag } = await family('sleep 99 & echo $!; wait');
  const { pid, parent, group } = processTable.row(children[0].pid);
  const row = { pid, parent, group, startTime: psTable.row(pid).startTime };
  expect(psTable.row(pid)).toMatchObject({
    ...row,
    startTime: expect.stringMatching(/^\w{3} \w{3} \d+ [\d:]{8} \d{4}$/),
  });
  const found = psTable.scan().filter(({ variable }) => variable(RUN_TAG) === tag);
  expect(found.map((each) => each.pid).sort()).toEqual([leader.pid, pid].sort());
  expect(found.find((each) => each.pid === pid)).toMatchObject(row);
  expect(found.find((each) => each.pid === leader.pid).commandLine()).toMatch(/^\/bin\/sh -c sleep 99 &/);
});
