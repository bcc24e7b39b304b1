// A run's network. With a loopback of its own, the program can reach only sockets that were opened inside. So a short
// program opens them there and hands them out, and the runner serves them from outside.
import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer, Server, type Socket } from 'node:net';
import { type Confined, type Network, PROXY_PORT } from '../../sandbox/access.ts';
import { shellWord } from '../../text/shell-word.ts';
import { refusalRecorder } from '../refusals.ts';
import { LOOPBACKS } from './rules.ts';
import { connectToAny, splice } from './sockets.ts';
import { withProxy } from './variables.ts';

/** Above the ports that Linux gives out by itself, and far from those that projects use. */
const FIRST_PROXY_PORT = 61_080;
const MOST_CONNECTIONS = 1024;

/** It exits when the runner has all of them. Text, so that it needs no file inside, and starts as fast as Node can. */
const LISTENER = `
process.on("disconnect", () => process.exit());
JSON.parse(process.argv[1]).forEach((address) => {
  const server = require("node:net").createServer();
  server.on("error", ({ code }) => process.send({ ...address, code }));
  server.listen(address, () => process.send(address, server));
});`;

interface Address {
  host: string;
  port: number;
  /** Why nothing listens there. */
  code?: string;
}

export interface Served extends Pick<Confined, 'wrapper' | 'env'> {
  /** Shell commands to run inside, with an IPC channel on descriptor 3, before the program. */
  prelude?: string;
  attach?(child: ChildProcess): void;
}

export async function serve(dir: string, { wrapper, env }: Confined, network: Network): Promise<Served> {
  const onRefusal = refusalRecorder(dir);
  let proxy: Promise<Server> | undefined;
  const toProxy = (socket: Socket) => {
    proxy ??= import('./proxy.ts').then(({ proxyServer }) => proxyServer(network, env, onRefusal));
    void proxy.then((server) => server.emit('connection', socket));
  };

  if (!network.ownLoopback) {
    const server = accept(createServer(), toProxy).listen(0, '127.0.0.1');
    await once(server, 'listening');
    const { port } = server.address() as AddressInfo;
    return { wrapper: wrapper.map((word) => word.replaceAll(PROXY_PORT, String(port))), env: withProxy(env, port) };
  }

  let proxyPort = FIRST_PROXY_PORT;
  while (network.ports.includes(proxyPort)) proxyPort++;
  const addresses: Address[] = [...new Set(network.ports)].flatMap((port) => LOOPBACKS.map((host) => ({ host, port })));
  addresses.push({ host: '127.0.0.1', port: proxyPort });
  const listen = [process.execPath, '-e', LISTENER, JSON.stringify(addresses)].map(shellWord).join(' ');
  return {
    wrapper,
    env: withProxy(env, proxyPort),
    prelude: `/usr/bin/env -i NODE_CHANNEL_FD=3 ${listen} </dev/null || exit 126
      exec 3>&-; unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE`,
    attach(child) {
      let awaited = addresses.length;
      child.on('message', (message, server) => {
        const { host, port, code } = message as Address;
        if (server instanceof Server) accept(server, port === proxyPort ? toProxy : (it) => forward(it, host, port));
        if (code === 'EACCES') onRefusal(lowPort(port));
        if (--awaited === 0) child.disconnect();
      });
    },
  };
}

function accept(server: Server, take: (socket: Socket) => void): Server {
  server.maxConnections = MOST_CONNECTIONS;
  return server
    .on('error', () => {})
    .on('connection', (socket) => {
      socket.allowHalfOpen = true;
      take(socket.setNoDelay().on('error', () => {}));
    });
}

/** `localhost` may mean one address inside and the other to the server, so both are tried. */
function forward(client: Socket, host: string, port: number): void {
  connectToAny([...new Set([host, ...LOOPBACKS])], port).then(
    (server) => splice(client, server),
    () => client.destroy(),
  );
}

function lowPort(port: number): string {
  return `The sandbox cannot forward port ${port}, which is below 1024. To reach it, set SANDBOX_NETWORK=host.`;
}
