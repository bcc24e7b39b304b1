import { Octokit, RequestError } from 'octokit';
import { SECOND } from '../../workflow/time.ts';

const TIMEOUT = 30 * SECOND;

export interface Exchange {
  status: number;
  headers: Headers;
  data: unknown;
}

/** Octokit without its plugins, which resend writes, sleep for an hour inside a call and read a failed page as empty. */
class BareOctokit extends Octokit {
  static override plugins = [];
}

/** Sends one request, once. Every answer is a value, 304 and 500 included; only the lack of a whole one throws. */
export async function exchange(
  token: string,
  method: string,
  url: string,
  data?: object,
  headers = {},
): Promise<Exchange> {
  const octokit = new BareOctokit({ auth: token, userAgent: 'ccloop', request: { fetch: fetchWhole } });
  const reply = await octokit
    .request({
      method,
      url,
      data,
      headers: { accept: 'application/vnd.github+json', 'x-github-api-version': '2022-11-28', ...headers },
    })
    .catch((error: unknown) => {
      if (error instanceof RequestError && error.response) return error.response;
      throw error;
    });
  const replyHeaders = Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]);
  return { status: reply.status, headers: new Headers(replyHeaders), data: reply.data };
}

/** Octokit has no timeout, takes a cut body for an empty one, and lets a 301 turn a write into a read. */
async function fetchWhole(url: string, init: RequestInit): Promise<Response> {
  const redirect = init.method === 'GET' ? 'follow' : 'manual';
  const options = { ...init, redirect, signal: AbortSignal.timeout(TIMEOUT) } as const;
  let response = await fetch(url, options);
  const moved = new URL(response.headers.get('location') ?? url, url);
  if (response.status === 307 && moved.origin === new URL(url).origin) {
    await response.body?.cancel();
    response = await fetch(moved, options);
  }
  const body = await response.arrayBuffer();
  return new Response(body.byteLength > 0 ? body : null, response);
}
