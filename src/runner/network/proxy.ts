import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request,
  type Server,
  type ServerResponse,
  STATUS_CODES,
} from 'node:http';
import type { Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import type { Environment } from '../../processes/spawn.ts';
import type { Network } from '../../sandbox/access.ts';
import { messageOf, Refusal } from '../../text/errors.ts';
import { collectBehind } from '../memory.ts';
import { type Route, type Router, router } from './route.ts';
import { authorityOf, type Target, targetOf } from './rules.ts';
import { connectToAny, secured, splice } from './sockets.ts';
import { connectToProxy, loginHeader, speaksHttp, tunnelThrough } from './upstream.ts';

const FOR_ONE_HOP = /^(?:connection|keep-alive|proxy-.*|te|trailer|upgrade|expect)$/;
const BAD_REQUEST = { status: 400, text: 'This is a proxy. Ask it for a whole URL, or to CONNECT to host:port.\n' };

interface Parts {
  route: Router;
  /** The instance's variables. */
  env: Environment;
  onRefusal(sentence: string): void;
}

/** An HTTP proxy that is handed its connections. */
export function proxyServer(network: Network, env: Environment, onRefusal: Parts['onRefusal']): Server {
  const parts = { route: router(network, env), env, onRefusal };
  return createServer({ requestTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: 128 * 1024, requireHostHeader: false })
    .on('connect', (asked, client, head) => void tunnel(parts, asked, client, head))
    .on('request', (asked, answer) => void forward(parts, asked, answer));
}

async function tunnel(parts: Parts, asked: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
  const fail = ({ status, text }: typeof BAD_REQUEST) => {
    const headers = `content-type: text/plain\r\ncontent-length: ${Buffer.byteLength(text)}\r\nconnection: close`;
    client.resume().end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n${headers}\r\n\r\n${text}`);
  };
  client.on('error', () => {});
  const target = targetOf(asked.url ?? '');
  if (!target) return fail(BAD_REQUEST);
  try {
    const server = await reach(await parts.route(target.port === 80 ? 'http' : 'https', target), target, parts.env);
    client.write('HTTP/1.1 200 Connection established\r\n\r\n');
    server.write(head);
    splice(client, server);
  } catch (error) {
    fail(failureOf(parts, target, error));
  }
}

async function forward(parts: Parts, asked: IncomingMessage, answer: ServerResponse): Promise<void> {
  const fail = ({ status, text }: typeof BAD_REQUEST) => {
    if (answer.headersSent) answer.destroy();
    else answer.writeHead(status, { 'content-type': 'text/plain', connection: 'close' }).end(text);
  };
  const [whole = '', scheme, path = ''] = /^(https?):\/\/[^/?#]+(.*)$/.exec(asked.url ?? '') ?? [];
  if (!URL.canParse(whole)) return fail(BAD_REQUEST);
  const { host, hostname, port, origin } = new URL(whole);
  const isSecure = scheme === 'https';
  const target = targetOf(`${hostname}:${port || (isSecure ? 443 : 80)}`);
  if (!target) return fail(BAD_REQUEST);

  try {
    const route = await parts.route(isSecure ? 'https' : 'http', target);
    // Many proxies allow CONNECT only to port 443.
    const relay = 'upstream' in route && speaksHttp(route.upstream) && !isSecure ? route.upstream : undefined;
    const socket = await (relay ? connectToProxy(relay, parts.env) : reach(route, target, parts.env));
    if (asked.socket.destroyed) return void socket.destroy();
    answer.on('close', () => socket.destroy());
    const connection = isSecure ? await secured(socket, target.host, parts.env) : socket;
    const onward = request({
      method: asked.method,
      path: `${relay ? origin : ''}${path.startsWith('/') ? '' : '/'}${path}`,
      headers: { ...endToEnd(asked.headers), host, ...(relay && loginHeader(relay)) },
      maxHeaderSize: 128 * 1024,
      createConnection: () => connection,
    });
    const reply = await new Promise<IncomingMessage>((resolve, reject) => {
      const hungUp = () => reject(new Error('it hung up'));
      asked.pipe(onward.on('response', resolve).on('error', reject).on('close', hungUp));
    });
    const { 'transfer-encoding': _, ...headers } = endToEnd(reply.headers);
    answer.writeHead(reply.statusCode ?? 502, headers).flushHeaders();
    pipeline(collectBehind(reply), answer, () => {});
  } catch (error) {
    fail(failureOf(parts, target, error));
  }
}

function reach(route: Route, target: Target, env: Environment): Promise<Socket> {
  return 'upstream' in route ? tunnelThrough(route.upstream, target, env) : connectToAny(route.addresses, target.port);
}

function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !FOR_ONE_HOP.test(name)));
}

function failureOf({ onRefusal }: Parts, target: Target, error: unknown): typeof BAD_REQUEST {
  if (error instanceof Refusal) {
    onRefusal(error.message);
    return { status: 403, text: `${error.message}\n` };
  }
  const cause = messageOf(error instanceof AggregateError ? error.errors[0] : error);
  return { status: 502, text: `The sandbox's proxy could not reach ${authorityOf(target)}: ${cause}\n` };
}
