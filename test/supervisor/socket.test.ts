import { once } from 'node:events';
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../../src/supervisor/client.ts';
import { serve } from '../../src/supervisor/server.ts';
import { socketPath } from '../../src/supervisor/socket-path.ts';
import { Refusal } from '../../src/text/errors.ts';
import { builtEnv, scratch } from '../support/scratch.ts';

const at = '2026-01-01T00:00:00.000Z';
const EMPTY = {
  supervisor: { pid: 1, version: '0', startedAt: at, draining: false },
  instances: [],
  accounts: [],
  tasks: [],
};
const line = (text, instance = 'api') => ({ at, instance, kind: 'said', text });
const task = (id, reason) => {
  return { instance: 'api', id, ref: id, title: '', state: 'todo', kind: 'code', reason, since: at, actions: [] };
};

async function served(handlers = {}, home = scratch()) {
  const env = builtEnv(home);
  const server = await serve(env, { snapshot: () => EMPTY, pastLog: () => [], ...handlers });
  onTestFinished(() => server.close());
  return { env, server, client: await connect(env) };
}

test('a glance has the first tasks and the counts of all', async () => {
  const { client } = await served({
    snapshot: () => ({ ...EMPTY, tasks: ['1', '2', '33'].map((id) => task(id, '')) }),
  });

  expect(await client.call('glance', { tasks: 1 })).toEqual({
    ...EMPTY,
    tasks: [task('1', '')],
    tally: { total: 3, states: { todo: 3 }, running: 0, longestRef: 2 },
  });
});

const request = (method, params) => `${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`;
const messagesIn = (lines) => lines.split('\n').slice(0, -1).map(JSON.parse);

async function replies(env, bytes) {
  const socket = createConnection(socketPath(env)).on('error', () => {});
  return messagesIn(await text(socket.end(bytes)));
}

test('the socket is for its owner alone, works under a very long home, and goes with the server', async () => {
  const { env, server, client } = await served({}, join(scratch(), '很长的家'.repeat(15)));
  expect(statSync(socketPath(env)).mode & 0o777).toBe(0o600);
  expect(await client.call('snapshot', {})).toEqual(EMPTY);
  const closed = new Promise((resolve) => client.onClose(resolve));
  await server.close();
  await closed;
  expect(existsSync(socketPath(env))).toBe(false);
  await expect(client.call('snapshot', {})).rejects.toThrow('went away');
  writeFileSync(socketPath(env), '');
  expect(await connect(env)).toBeUndefined();
});

test('a refusal arrives as a refusal, and a failure as a failure', async () => {
  const { client } = await served({
    act: ({ type }) => Promise.reject(type === 'tick' ? new Error('broke') : new Refusal('declined')),
  });
  const refusal = await client.call('act', { type: 'stop', instance: 'api', task: '1' }).catch((error) => error);
  const failure = await client.call('act', { type: 'tick', instance: 'api' }).catch((error) => error);
  expect([refusal.message, refusal instanceof Refusal]).toEqual(['declined', true]);
  expect([failure.message, failure instanceof Refusal]).toEqual(['broke', false]);
});

test('a subscriber has its snapshot before the first change, even when both come in one read', async () => {
  const { server, client } = await served({
    snapshot() {
      queueMicrotask(() => server.publish({ tasks: [task('1', 'new')] }));
      return EMPTY;
    },
  });
  const heard = [];
  client.on('changed', () => heard.push('change'));
  await client.call('subscribe', {}).then(() => heard.push('snapshot'));
  await expect.poll(() => heard).toEqual(['snapshot', 'change']);
});

test('a log stream has only the lines asked for, and a new one replaces it', async () => {
  const { server, client } = await served({ pastLog: (_, count) => [line(`past ${count}`)] });
  const heard = [];
  client.on('log', ({ stream, lines }) => heard.push(...lines.map(({ text }) => `${stream} ${text}`)));
  expect(await client.call('followLog', { instance: 'api', past: 5 })).toEqual({ stream: 1, lines: [line('past 5')] });
  for (const instance of ['web', 'api']) server.log(line(instance, instance));
  await client.call('followLog', { instance: 'web', past: 0 });
  for (const instance of ['api', 'web']) server.log(line(instance, instance));
  await expect.poll(() => heard).toEqual(['1 api', '2 web']);
});

test('a client that stops reading loses lines and is told, gets each row once, and holds up no other', async () => {
  const { env, server, client } = await served();
  const slow = createConnection(socketPath(env));
  slow.write(request('followLog', { past: 0 }) + request('subscribe'));
  await once(slow, 'readable');
  await expect.poll(() => server.hasSubscribers()).toBe(true);
  let received = 0;
  client.on('log', ({ lines }) => (received += lines.length));
  await client.call('followLog', { past: 0 });

  for (let round = 1; round <= 20; round++) {
    for (let n = 0; n < 1000; n++) server.log(line(`${round} ${n} ${'x'.repeat(100)}`));
    server.publish({ tasks: [task('1', `round ${round}`), task('2', '')] });
    while (received < round * 1000) await setImmediate();
  }
  server.publish({ goneTasks: [{ instance: 'api', id: '2' }] });

  let read = '';
  slow.setEncoding('utf8').on('data', (chunk) => (read += chunk));
  await expect.poll(() => read.includes('20 999 ') && read.endsWith('\n')).toBe(true);
  const of = (method) => messagesIn(read).flatMap((message) => (message.method === method ? [message.params] : []));
  const dropped = of('log').reduce((sum, batch) => sum + batch.dropped, 0);
  expect(dropped).toBeGreaterThan(0);
  expect(dropped + of('log').flatMap((batch) => batch.lines).length).toBe(20_000);
  expect(of('changed').length).toBeLessThan(10);
  expect(of('changed').at(-1)).toEqual({ tasks: [task('1', 'round 20')], goneTasks: [{ instance: 'api', id: '2' }] });
});

test.for([
  ['text that is no JSON', 'hello\n', -32700],
  ['JSON that is no request', '{"id":1}\n', -32600],
  ['an unknown method', request('nothing'), -32601],
  ['bad parameters', request('followLog', { past: -1 }), -32602],
])('the connection goes on after an error for %s', async ([, bytes, code]) => {
  const { env } = await served();
  const answers = await replies(env, bytes + request('snapshot').replace('\n', '\r\n'));
  expect(answers.flatMap((answer) => answer.error?.code ?? [])).toEqual([code]);
  expect(answers.flatMap((answer) => answer.result ?? [])).toEqual([EMPTY]);
});

test('a request past the limit is refused on both sides', async () => {
  const { env, client } = await served();
  const long = 'x'.repeat((1 << 20) + 1);
  expect(await replies(env, long)).toMatchObject([{ error: { message: expect.stringContaining('1 MB') } }]);
  await expect(client.call('act', { type: 'reply', instance: 'api', task: '1', text: long })).rejects.toThrow('1 MB');
  expect(await client.call('snapshot', {})).toEqual(EMPTY);
});

test('no input crashes the server', async () => {
  const { env, client } = await served();
  const method = fc.constantFrom('snapshot', 'followLog', 'constructor', '__proto__');
  const message = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.json(),
    fc.tuple(method, fc.jsonValue()).map((parts) => request(...parts)),
  );
  const answered = fc.asyncProperty(fc.array(message), async (messages) => {
    const answers = await replies(env, `${messages.join('\n')}\n${request('snapshot')}`);
    expect(answers).toContainEqual({ jsonrpc: '2.0', id: 1, result: EMPTY });
  });
  await fc.assert(answered, { seed: 1, numRuns: 60 });
  expect(await client.call('snapshot', {})).toEqual(EMPTY);
});
