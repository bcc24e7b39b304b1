import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readRegistry } from '../../src/config/registry.ts';
import { scenario } from './scenario.ts';
import { stragglers } from './stragglers.ts';
import { startWorld } from './world.ts';

test('each machine has its own registry and clone of the shared repository', async () => {
  const world = await scenario();
  const first = world.instance({ files: { 'a.txt': 'a' } });
  const second = world.machine('b').instance();
  expect(readRegistry(second.machine.env).instances).toEqual({ app: { stateDir: second.stateDir } });
  expect(second.workdir).not.toBe(first.workdir);
  expect(second.git('show', 'HEAD:a.txt')).toBe('a');
  expect(await world.ccloop('--version')).toMatchObject({ exitCode: 0, stdout: expect.stringMatching(/\d+\.\d+/) });
});

test("closing a world ends its detached processes, and no other world's", async () => {
  const [world, other] = [await startWorld(), await scenario()];
  const [doomed, spared] = [world, other].map(({ env }) =>
    spawn(process.execPath, ['-e', 'setTimeout(() => {}, 60_000)'], { env, detached: true, stdio: 'ignore' }),
  );
  const exited = once(doomed, 'exit');
  await world.close();
  expect(await exited).toEqual([null, 'SIGKILL']);
  expect(existsSync(world.root)).toBe(false);
  expect(stragglers(other.root)).toEqual([spared.pid]);
});
