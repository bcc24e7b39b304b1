import { once } from 'node:events';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import type { Readable } from 'node:stream';
import { gunzipSync } from 'node:zlib';
import { Octokit, RequestError } from 'octokit';
import type { Dispatcher } from 'undici';
import type { Proxies } from '../../http/proxies.ts';
import { SECOND } from '../../text/time.ts';

const TIMEOUT = 30 * SECOND;
const MOST_REDIRECTS = 3;
const HEADERS = { 'accept-encoding': 'gzip' };

export type ReplyHeaders = Readonly<Record<string, string | undefined>>;

export interface Exchange {
  status: number;
  headers: ReplyHeaders;
  data: unknown;
}

interface Outgoing {
  method: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

/** A response whose body has yet to arrive. */
interface Incoming {
  statusCode?: number;
  headers: Record<string, string | string[] | undefined>;
  body: Readable;
}

/** As much of a `Response` as Octokit reads. */
interface WholeResponse {
  url: string;
  status: number;
  headers: Map<string, string>;
  text(): Promise<string>;
  arrayBuffer(): Promise<Uint8Array>;
}

/** Octokit without its plugins, which resend writes, sleep for an hour inside a call and read a failed page as empty. */
class BareOctokit extends Octokit {
  static override plugins = [];
}

/** It holds no token, so one serves every instance. */
const octokit = new BareOctokit({ userAgent: 'ccloop' });

/** Sends one request, once. Every answer is a value, 304 and 500 included; only the lack of a whole one throws. */
export async function exchange(
  { token, proxies }: { token: string; proxies: Proxies },
  method: string,
  url: string,
  data?: object,
  headers = {},
): Promise<Exchange> {
  const request = { fetch: (target: string, outgoing: Outgoing) => fetchWhole(proxies, target, outgoing) };
  const reply = await octokit
    .request({ method, url, data, request, headers: { ...HEADERS, authorization: `Bearer ${token}`, ...headers } })
    .catch((error: unknown) => {
      if (error instanceof RequestError && error.response) return error.response;
      throw error;
    });
  return { status: reply.status, headers: reply.headers as ReplyHeaders, data: reply.data };
}

/** Left to itself, Octokit has no timeout, takes a cut body for an empty one, and lets a 301 turn a write into a read. */
async function fetchWhole(proxies: Proxies, url: string, outgoing: Outgoing, redirects = 0): Promise<WholeResponse> {
  const response = await send(proxies, new URL(url), outgoing);
  const follows = response.status === 307 || (outgoing.method === 'GET' && [301, 302].includes(response.status));
  const moved =
    follows && redirects < MOST_REDIRECTS ? new URL(response.headers.get('location') ?? '', url) : undefined;
  return moved && moved.origin === new URL(url).origin
    ? fetchWhole(proxies, moved.href, outgoing, redirects + 1)
    : response;
}

async function send(proxies: Proxies, url: URL, outgoing: Outgoing): Promise<WholeResponse> {
  const dispatcher = await proxies.dispatcherFor(url);
  const stop = new AbortController();
  const deadline = setTimeout(() => stop.abort(new Error(`no answer within ${TIMEOUT / SECOND} s`)), TIMEOUT);
  try {
    const request = { ...outgoing, signal: stop.signal };
    const { statusCode, headers, body } = await (dispatcher
      ? viaProxy(dispatcher, url, request)
      : direct(url, request));
    const sent = Buffer.concat(await body.toArray());
    const bytes = sent.length > 0 && headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent;
    return {
      url: url.href,
      status: statusCode ?? 0,
      headers: new Map(Object.entries(headers).map(([name, value]) => [name, String(value)])),
      text: async () => bytes.toString(),
      arrayBuffer: async () => bytes,
    };
  } catch (error) {
    throw proxies.failure(url, stop.signal.reason ?? error);
  } finally {
    clearTimeout(deadline);
  }
}

/** Node's own `fetch` would cost an idle supervisor far more memory, and twice the CPU for each poll. */
async function direct(url: URL, { method, headers, body, signal }: Outgoing): Promise<Incoming> {
  const request = (url.protocol === 'https:' ? secureRequest : plainRequest)(url, { method, headers, signal });
  // A failure after the head has arrived is thrown by the body.
  request.on('error', () => {}).end(body);
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  return { statusCode: response.statusCode, headers: response.headers, body: response };
}

/** undici heeds the signal only once it is connected, and a proxy may never open the tunnel. */
function viaProxy(dispatcher: Dispatcher, url: URL, { method, headers, body, signal }: Outgoing): Promise<Incoming> {
  return new Promise((resolve, reject) => {
    signal?.addEventListener('abort', () => reject(signal.reason));
    const path = url.pathname + url.search;
    dispatcher.request({ origin: url.origin, path, method, headers, body, signal }).then(resolve, reject);
  });
}
