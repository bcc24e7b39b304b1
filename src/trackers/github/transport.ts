import { once } from 'node:events';
import { type IncomingMessage, request as plainRequest } from 'node:http';
import { request as secureRequest } from 'node:https';
import { gunzipSync } from 'node:zlib';
import { Octokit, RequestError } from 'octokit';
import { SECOND } from '../../text/time.ts';

const TIMEOUT = 30 * SECOND;
const MOST_REDIRECTS = 3;
const HEADERS = {
  accept: 'application/vnd.github+json',
  'accept-encoding': 'gzip',
  'x-github-api-version': '2022-11-28',
};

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
const octokit = new BareOctokit({ userAgent: 'ccloop', request: { fetch: fetchWhole } });

/** Sends one request, once. Every answer is a value, 304 and 500 included; only the lack of a whole one throws. */
export async function exchange(
  token: string,
  method: string,
  url: string,
  data?: object,
  headers = {},
): Promise<Exchange> {
  const reply = await octokit
    .request({ method, url, data, headers: { ...HEADERS, authorization: `Bearer ${token}`, ...headers } })
    .catch((error: unknown) => {
      if (error instanceof RequestError && error.response) return error.response;
      throw error;
    });
  return { status: reply.status, headers: reply.headers as ReplyHeaders, data: reply.data };
}

/** Left to itself, Octokit has no timeout, takes a cut body for an empty one, and lets a 301 turn a write into a read. */
async function fetchWhole(url: string, outgoing: Outgoing, redirects = 0): Promise<WholeResponse> {
  const response = await send(url, outgoing);
  const follows = response.status === 307 || (outgoing.method === 'GET' && [301, 302].includes(response.status));
  const moved =
    follows && redirects < MOST_REDIRECTS ? new URL(response.headers.get('location') ?? '', url) : undefined;
  return moved && moved.origin === new URL(url).origin ? fetchWhole(moved.href, outgoing, redirects + 1) : response;
}

/** Node's own `fetch` would cost an idle supervisor far more memory, and twice the CPU for each poll. */
async function send(url: string, { method, headers, body }: Outgoing): Promise<WholeResponse> {
  const request = (url.startsWith('https:') ? secureRequest : plainRequest)(url, { method, headers });
  const deadline = setTimeout(() => request.destroy(new Error(`no answer within ${TIMEOUT / SECOND} s`)), TIMEOUT);
  try {
    // A failure after the head has arrived is thrown by the body.
    request.on('error', () => {}).end(body);
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    const sent = Buffer.concat(await response.toArray());
    const bytes = sent.length > 0 && response.headers['content-encoding'] === 'gzip' ? gunzipSync(sent) : sent;
    return {
      url,
      status: response.statusCode ?? 0,
      headers: new Map(Object.entries(response.headers).map(([name, value]) => [name, String(value)])),
      text: async () => bytes.toString(),
      arrayBuffer: async () => bytes,
    };
  } finally {
    clearTimeout(deadline);
  }
}
