import { messageOf } from '../../text/errors.ts';
import { MINUTE } from '../../text/time.ts';
import type { Repository } from './repository.ts';
import type { Issue } from './shapes.ts';

const MOST_REDIRECTS = 5;
const TIMEOUT = 2 * MINUTE;

export interface Downloader {
  repo: Repository;
  hosts: string[];
  token: string;
}

/** The forge's own hosts, which alone get the token. */
export function siteHosts(repo: Repository, issue: Issue): string[] {
  const api = new URL(repo.client.apiUrl).host;
  return [...new Set([api, api.replace(/^api\./, ''), new URL(issue.html_url).host])];
}

/** Follows redirects to the forge's own hosts and to those that match `storage`. Only the first request has the token. */
export async function download({ repo, hosts, token }: Downloader, start: URL, storage: RegExp): Promise<Response> {
  const signal = AbortSignal.timeout(TIMEOUT);
  const api = new URL(repo.client.apiUrl);
  let url = start;
  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    const isSecure = [api.protocol, 'https:'].includes(url.protocol);
    const isSite = hosts.some((host) => url.host === host || url.host === `media.${host}`);
    if (!isSecure || !(isSite || storage.test(url.host)))
      throw new Error(`${url.origin} is not one of ${repo.forge.api.name}'s hosts`);
    const sendsToken = hosts.includes(url.host) && hop === 0 && !url.searchParams.has('jwt');
    const response = await repo.client.proxies.fetch(url, {
      redirect: 'manual',
      signal,
      headers: sendsToken ? { authorization: `token ${token}` } : {},
    });
    const location = response.headers.get('location');
    if (response.ok) return response;
    await response.body?.cancel();
    const hint = response.status === 404 ? ': it is gone, or private and closed to this kind of token' : '';
    if (!location) throw new Error(`${repo.forge.api.name} answered ${response.status}${hint}`);
    url = new URL(location, url);
  }
  throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
}

/** `fetch` keeps the reason in the cause. */
export function whyNotDownloaded(error: unknown): string {
  return messageOf(error instanceof TypeError ? (error.cause ?? error) : error);
}
