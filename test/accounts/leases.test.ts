import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, onTestFinished, test } from 'vitest';
import { RedisServer } from '../../src/accounts/redis/server.ts';
import { openAccounts } from '../../src/accounts/store.ts';
import { identify, isAlive } from '../../src/processes/identity.ts';
import { RUN_TAG } from '../../src/processes/tree.ts';
import { bundle, start } from '../locks/programs.ts';
import { needs } from '../support/needs.ts';
import { tlsFront } from '../support/proxy.ts';
import { scratch } from '../support/scratch.ts';

const USER = { instance: 'app', task: '7' };
const PASSWORD = 'made-up-password';

const programs = mkdtempSync(join(tmpdir(), 'ccloop-'));
const leaseHolder = await bundle('lease-holder', programs);
afterAll(() => rmSync(programs, { recursive: true }));

async function redis(context, leaseMs) {
  needs(context, 'redis-server');
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  const dir = scratch();
  const options = ['--bind', '127.0.0.1', '--port', `${port}`, '--dir', dir, '--save', '', '--requirepass', PASSWORD];
  const server = start('redis-server', options);
  const url = `redis://:${PASSWORD}@127.0.0.1:${port}`;
  const direct = new RedisServer(url);
  onTestFinished(async () => {
    direct.close();
    await server.kill();
  });
  await expect.poll(() => direct.get('ready?')).toBeUndefined();
  return { place: { dir, url, leaseMs }, server, direct };
}

async function opened(place) {
  const accounts = await openAccounts(place, {});
  onTestFinished(() => accounts.close());
  return accounts;
}

async function acquired(accounts, name = 'work') {
  const lease = await accounts.acquire(name, USER);
  onTestFinished(() => lease.release());
  return lease;
}

function newRunner() {
  const tag = randomUUID();
  const { child, kill } = start('sleep', ['120'], { [RUN_TAG]: tag });
  onTestFinished(kill);
  return { runner: { identity: identify(child.pid), tag }, kill };
}

async function supervisor(job) {
  const started = start(process.execPath, [leaseHolder, JSON.stringify(job)]);
  onTestFinished(started.kill);
  expect(await started.said()).toBe('held');
  return started;
}

describe.for([
  ['files', async () => ({ dir: scratch() })],
  // Longer than any wait here, so a lease that comes free was freed and did not run out.
  ['Redis', async (context) => (await redis(context, 600_000)).place],
])('accounts in %s', ([, newPlace]) => {
  test('an account has one lease at a time, and any text names one', async (context) => {
    const place = await newPlace(context);
    const [accounts, other] = [await opened(place), await opened(place)];
    const lease = await acquired(accounts, '../Me@例子.cn');
    expect(await other.acquire('../Me@例子.cn', USER)).toBeUndefined();
    expect(await other.holder('../Me@例子.cn')).toEqual({ ...USER, since: expect.stringMatching(/^\d{4}-/) });
    expect(await other.holder('../me@例子.cn')).toBeUndefined();
    await lease.release();
    await acquired(other, '../Me@例子.cn');
    await lease.release();
    expect(await accounts.holder('../Me@例子.cn')).toBeDefined();
  });

  test('a kept lease outlives its runner, and goes with the process that keeps it', async (context) => {
    const place = await newPlace(context);
    const accounts = await opened(place);
    const { runner, kill } = newRunner();
    const holder = await supervisor({ place, runner });
    await kill();
    expect(await accounts.holder('work')).toMatchObject({ instance: 'other' });
    await holder.kill();
    await expect.poll(() => accounts.holder('work')).toBeUndefined();
  });

  test('a handed lease outlives the supervisor and ends with the runner', async (context) => {
    const place = await newPlace(context);
    const accounts = await opened(place);
    const { runner, kill } = newRunner();
    await (await supervisor({ place, runner })).kill();
    expect(await accounts.acquire('work', USER)).toBeUndefined();
    await kill();
    await expect.poll(() => accounts.holder('work')).toBeUndefined();
  });

  test('a kept lease passes from runner to runner, and a release leaves it with a living one', async (context) => {
    const accounts = await opened(await newPlace(context));
    const [first, second] = [newRunner(), newRunner()];
    const lease = await acquired(accounts);
    await lease.handTo(first.runner);
    await first.kill();
    await lease.handTo(second.runner);
    await lease.release();
    expect(await accounts.holder('work')).toMatchObject(USER);
    await second.kill();
    await expect.poll(() => accounts.holder('work')).toBeUndefined();
  });

  test('no update of the health is lost', async (context) => {
    const place = await newPlace(context);
    const stores = [await opened(place), await opened(place)];
    const fail = (health) => ({ ...health, failures: health.failures + 1 });
    await Promise.all(Array.from({ length: 20 }, (_, turn) => stores[turn % 2].update('codex:default', fail)));
    expect(await stores[0].health('codex:default')).toEqual({ failures: 20 });
    expect(await stores[0].health('other')).toEqual({ failures: 0 });
  });
});

describe('a lease in Redis', () => {
  test('is renewed with the supervisor dead, and put back if the server forgets it', async (context) => {
    const { place, direct } = await redis(context, 6000);
    const { runner } = newRunner();
    await (await supervisor({ place, runner })).kill();
    const value = await direct.get('ccloop:lease:work');
    await direct.run('free', 'ccloop:lease:work', value);
    await expect.poll(() => direct.get('ccloop:lease:work')).toBe(value);
    expect(isAlive(runner.identity)).toBe(true);
  });

  test('is still in force when a hung server has made the keeper stop the runner', async (context) => {
    const { place, server, direct } = await redis(context, 6000);
    const { runner } = newRunner();
    await (await supervisor({ place, runner })).kill();
    // A key that runs out just before the lease does, by the server's own clock.
    const value = await direct.get('ccloop:lease:work');
    await direct.create('witness', value, 5500);
    server.child.kill('SIGSTOP');
    await expect.poll(() => isAlive(runner.identity)).toBe(false);
    server.child.kill('SIGCONT');
    expect(await direct.get('witness')).toBe(value);
  });

  test('that another machine has taken ends the runner, and stays theirs', async (context) => {
    const { place, direct } = await redis(context, 3000);
    const { runner } = newRunner();
    const lease = await acquired(await opened(place));
    await lease.handTo(runner);
    await direct.run('replace', 'ccloop:lease:work', await direct.get('ccloop:lease:work'), 'theirs');
    await expect.poll(() => isAlive(runner.identity)).toBe(false);
    await lease.release();
    expect(await direct.get('ccloop:lease:work')).toBe('theirs');
  });

  test('cannot be had or handed on with the server away, and no message shows the password', async (context) => {
    const { place, server } = await redis(context);
    const accounts = await opened(place);
    const lease = await acquired(accounts);
    await server.kill();
    await expect(lease.handTo(newRunner().runner)).rejects.toThrow('lease was lost');
    const calls = [
      accounts.acquire('a', USER),
      accounts.holder('a'),
      accounts.health('a'),
      accounts.update('a', (h) => h),
    ];
    for (const { reason } of await Promise.allSettled(calls)) {
      expect(reason.message).toMatch(/server 127\.0\.0\.1:\d+ is unavailable/);
      expect(reason.message).not.toContain(PASSWORD);
    }
    await expect(openAccounts({ dir: '', url: `:${PASSWORD}@host` }, {})).rejects.toThrow(/^[^-]*must look like[^-]*$/);
  });
});

test('rediss:// reaches a server that routes by SNI', async (context) => {
  needs(context, 'openssl');
  const { place } = await redis(context);
  const front = await tlsFront({ localhost: new URL(place.url).port });
  const job = { place: { ...place, url: `rediss://:${PASSWORD}@localhost:${front.port}` } };
  const holder = start(process.execPath, [leaseHolder, JSON.stringify(job)], {
    NODE_EXTRA_CA_CERTS: front.certificate,
  });
  onTestFinished(holder.kill);
  expect(await Promise.race([holder.said(), holder.exited])).toBe('held');
  expect(await (await opened(place)).holder('work')).toMatchObject({ instance: 'other' });
});
