import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { createSecureContext, createServer as createTlsServer } from 'node:tls';
import { onTestFinished } from 'vitest';
import { scratch } from './scratch.ts';

/** Listens on loopback until the test ends, and gives the port. */
export async function listening(server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return server.address().port;
}

function relay(socket, port) {
  const other = connect(port, '127.0.0.1').on('error', () => socket.destroy());
  socket
    .on('error', () => other.destroy())
    .pipe(other)
    .pipe(socket);
}

/** TLS in front of plain servers, `{name: port}`. It routes by SNI, and drops a client that sends none. Needs openssl. */
export async function tlsFront(ports) {
  const dir = scratch();
  const [key, certificate] = [join(dir, 'key.pem'), join(dir, 'certificate.pem')];
  const names = `subjectAltName=${Object.keys(ports).map((name) => `DNS:${name}`)}`;
  const wanted = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-subj', '/CN=test', '-addext', names];
  execFileSync('openssl', [...wanted, '-keyout', key, '-out', certificate], { stdio: 'ignore' });
  const context = createSecureContext({ key: readFileSync(key), cert: readFileSync(certificate) });
  const server = createTlsServer({ SNICallback: (_, done) => done(null, context) }, (socket) =>
    relay(socket, ports[socket.servername]),
  );
  return { port: await listening(server), certificate };
}

const LOGIN_REQUIRED =
  'HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="proxy"\r\nConnection: close\r\n\r\n';

/** As company proxies do, it asks for a login and tunnels only to port 443. Everything ends at the given ports. */
export async function httpProxy({ tunnelTo, forwardTo, login = 'me:p@ss' }) {
  const asked = [];
  const isAllowed = ({ headers }) => headers['proxy-authorization'] === `Basic ${btoa(login)}`;
  const server = createServer((incoming, response) => {
    asked.push(incoming.url);
    if (!isAllowed(incoming)) return response.writeHead(407).end();
    const { method, headers, url: path } = incoming;
    const outgoing = request({ host: '127.0.0.1', port: forwardTo, method, headers, path }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(outgoing);
  });
  server.on('connect', (incoming, socket) => {
    asked.push(incoming.url);
    if (!isAllowed(incoming)) return socket.end(LOGIN_REQUIRED);
    if (!incoming.url.endsWith(':443')) return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    relay(socket, tunnelTo);
  });
  const host = `127.0.0.1:${await listening(server)}`;
  return { asked, host, url: `http://${login.split(':').map(encodeURIComponent).join(':')}@${host}` };
}

/** SOCKS5 with no login, for clients that send it a name. */
export async function socksProxy(tunnelTo) {
  const server = createTcpServer(async (socket) => {
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0]));
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    relay(socket, tunnelTo);
  });
  return `127.0.0.1:${await listening(server)}`;
}
