// What the proxy lets through, to a server of the test's. Refusals are tried in test/real/network.test.ts.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { runnerState } from '../../src/runner/runner.ts';
import { PROXY_PORT } from '../../src/sandbox/access.ts';
import { begin, setUp } from './programs.ts';

/** A runner as on macOS, whose proxy this process can reach, and the one port that it allows. */
async function proxyTo(serve) {
  const server = createServer({ allowHalfOpen: true }, (socket) => serve(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const { port } = server.address();
  const world = setUp('echo "$TOLD $https_proxy"; exec sleep 600');
  const network = { ownLoopback: false, ports: [port] };
  await begin({ ...world, program: { ...world.program, wrapper: ['env', `TOLD=${PROXY_PORT}`], network } });
  const [told, url] = readFileSync(join(world.dir, 'stream'), 'utf8').trim().split(' ');
  expect(url).toBe(`http://127.0.0.1:${told}`);
  const open = () => connect(told, '127.0.0.1').on('error', () => {});
  return { dir: world.dir, target: `127.0.0.1:${port}`, open };
}

async function all(socket) {
  const chunks = [];
  await new Promise((done) =>
    socket
      .on('data', (chunk) => chunks.push(chunk))
      .on('end', done)
      .on('close', done),
  );
  return Buffer.concat(chunks).toString();
}

function send(socket, text) {
  socket.write(text);
  return all(socket);
}

test('a tunnel carries early bytes, much data, and an answer that comes after the client has finished', async () => {
  const { target, open } = await proxyTo(async (socket) => socket.end((await all(socket)).toUpperCase()));
  const answer = await all(open().end(`CONNECT ${target} HTTP/1.1\r\n\r\n${'a'.repeat(5e6)}`));
  expect(answer === `HTTP/1.1 200 Connection established\r\n\r\n${'A'.repeat(5e6)}`).toBe(true);
});

test("a request goes on with its path and body, and without the proxy's headers", async () => {
  let seen = '';
  const { target, open } = await proxyTo((socket) =>
    socket.on('data', (bytes) => {
      seen += bytes;
      if (seen.endsWith('body')) socket.end('HTTP/1.1 201 Created\r\nset-cookie: a\r\nset-cookie: b\r\n\r\nmade');
    }),
  );
  const headers = 'host: other\r\nproxy-authorization: x\r\ncontent-length: 4';
  const answer = await send(open(), `POST http://${target}/a%2f/../b?c HTTP/1.0\r\n${headers}\r\n\r\nbody`);
  expect(seen).toBe(
    `POST /a%2f/../b?c HTTP/1.1\r\nhost: ${target}\r\ncontent-length: 4\r\nConnection: close\r\n\r\nbody`,
  );
  expect(answer).toMatch(/^HTTP\/1.1 201 .*set-cookie: a\r\nset-cookie: b.*\r\n\r\nmade$/s);
});

test('no bad request, bad answer or reset ends the run', async () => {
  const answers = {
    reset: (socket) => socket.resetAndDestroy(),
    junk: (socket) => socket.end('junk\r\n\r\n'),
    status: (socket) => socket.end('HTTP/1.1 007 Bond\r\n\r\n'),
    upgrade: (socket) => socket.end('HTTP/1.1 101 OK\r\nconnection: upgrade\r\nupgrade: x\r\n\r\n'),
    short: (socket) => socket.end('HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\nab'),
    good: (socket) => socket.end('HTTP/1.1 200 OK\r\n\r\ngood'),
  };
  const { dir, target, open } = await proxyTo((socket) =>
    socket.once('data', (bytes) => answers[/^GET \/(\w+)/.exec(bytes)[1]](socket)),
  );
  const get = (path) => `GET http://${target}/${path} HTTP/1.0\r\n\r\n`;
  const tunnel = `CONNECT ${target} HTTP/1.1\r\n\r\n`;

  for (const line of [
    '\0\x16junk',
    'GET / HTTP/1.0',
    'GET http://[/ HTTP/1.0',
    'GET ftp://a/ HTTP/1.0',
    'CONNECT a HTTP/1.1',
  ]) {
    expect(await send(open(), `${line}\r\n\r\n`)).toMatch(/^HTTP\/1.1 400 /);
  }
  for (const path of ['reset', 'junk', 'status', 'upgrade'])
    expect(await send(open(), get(path))).toMatch(/^HTTP\/1.1 502 /);
  expect(await send(open(), get('short'))).toContain('content-length: 99');
  expect(await send(open(), `${tunnel}GET /reset`)).toMatch(/^HTTP\/1.1 200 /);
  for (const text of [tunnel, get('good'), 'CONNECT a HTTP/1.1\r\n\r\n', 'GET ht']) {
    const socket = open();
    await new Promise((done) => socket.write(text, done));
    socket.resetAndDestroy();
  }

  expect(await send(open(), get('good'))).toMatch(/good$/);
  expect(runnerState(dir)).toBe('alive');
});
