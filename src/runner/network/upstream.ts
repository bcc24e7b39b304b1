// Speaking to the proxy that the instance itself is behind: HTTP, HTTPS or SOCKS5.
import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import { connect, type Socket } from 'node:net';
import { unescape as decode } from 'node:querystring';
import type { Environment } from '../../processes/spawn.ts';
import { authorityOf, hostOf, type Target } from './rules.ts';
import { opened, secured } from './sockets.ts';

const DEFAULT_PORTS: Record<string, number> = { 'http:': 80, 'https:': 443, 'socks5:': 1080, 'socks5h:': 1080 };
const SOCKS = { version: 5, connect: 1, noLogin: 0, password: 2, ipv4: 1, name: 3 };

export function speaksHttp(proxy: URL): boolean {
  return proxy.protocol.startsWith('http');
}

export async function connectToProxy(proxy: URL, env: Environment): Promise<Socket> {
  const port = DEFAULT_PORTS[proxy.protocol];
  if (!port) throw new Error(`the upstream proxy is ${proxy.protocol}//, and only http, https and socks5 are known`);
  const socket = await opened(connect(Number(proxy.port || port), hostOf(proxy)));
  return proxy.protocol === 'https:' ? secured(socket, hostOf(proxy), env) : socket;
}

export function loginHeader({ username, password }: URL): Record<string, string> {
  const login = Buffer.from(`${decode(username)}:${decode(password)}`).toString('base64');
  return username || password ? { 'proxy-authorization': `Basic ${login}` } : {};
}

export async function tunnelThrough(proxy: URL, target: Target, env: Environment): Promise<Socket> {
  const socket = await connectToProxy(proxy, env);
  try {
    await (speaksHttp(proxy) ? askHttp : askSocks)(socket, proxy, target);
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

async function askHttp(socket: Socket, proxy: URL, target: Target): Promise<void> {
  const path = authorityOf(target);
  const headers = { host: path, connection: 'keep-alive', ...loginHeader(proxy) };
  const asking = request({ method: 'CONNECT', path, headers, createConnection: () => socket }).end();
  const [{ statusCode }, , head] = (await once(asking, 'connect')) as [IncomingMessage, Socket, Buffer];
  if (statusCode !== 200) throw new Error(`the upstream proxy answered ${statusCode}`);
  socket.unshift(head);
}

async function askSocks(socket: Socket, proxy: URL, { host, port }: Target): Promise<void> {
  const counted = (text: string) => [Buffer.byteLength(text), ...Buffer.from(text)];
  const ask = (bytes: number[], answerLength: number) => {
    socket.write(Buffer.from(bytes));
    return take(socket, answerLength);
  };
  const [, method] = await ask([SOCKS.version, 2, SOCKS.noLogin, SOCKS.password], 2);
  if (method !== SOCKS.noLogin) {
    const [, failure] = await ask([1, ...counted(decode(proxy.username)), ...counted(decode(proxy.password))], 2);
    if (failure) throw new Error('the upstream proxy refused the login');
  }
  const wish = [SOCKS.version, SOCKS.connect, 0, SOCKS.name, ...counted(host), port >> 8, port & 255];
  const [, failure, , type, first = 0] = await ask(wish, 5);
  if (failure) throw new Error(`the upstream proxy answered with SOCKS error ${failure}`);
  // The rest of the address that it is bound to, and its port.
  await take(socket, (type === SOCKS.name ? first : type === SOCKS.ipv4 ? 3 : 15) + 2);
}

function take(socket: Socket, length: number): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const hungUp = () => reject(new Error('the upstream proxy hung up'));
    const look = () => {
      const bytes: Buffer | null = socket.read(length);
      if (!bytes) return;
      socket.off('readable', look).off('close', hungUp);
      if (bytes.length < length) hungUp();
      else resolve(bytes);
    };
    socket.on('readable', look).on('close', hungUp);
    look();
  });
}
