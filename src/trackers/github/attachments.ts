import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../../text/errors.ts';
import { MINUTE } from '../../text/time.ts';
import type { Attachment } from '../tracker.ts';
import { attachmentUrls } from './mentions.ts';
import type { Repository } from './repository.ts';
import type { Issue } from './shapes.ts';

const LARGEST = 25 * 1024 * 1024;
const MOST_FILES = 20;
const MOST_REDIRECTS = 5;
const TIMEOUT = 2 * MINUTE;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
/** Where GitHub keeps uploads, and sends a download on to. */
const STORAGE = /\.githubusercontent\.com$|^github-production-[\w-]+\.s3\.amazonaws\.com$/;

/** Trusted text, and the API path of the issue or comment that holds it. */
export interface Source {
  text: string;
  path: string;
}

interface Downloader {
  repo: Repository;
  hosts: string[];
  token: string;
}

/** The hosts of the GitHub in use, which alone get the token. */
export function siteHosts(repo: Repository, issue: Issue): string[] {
  const api = new URL(repo.client.apiUrl).host;
  return [...new Set([api, api.replace(/^api\./, ''), new URL(issue.html_url).host])];
}

/** An attachment that cannot be had is returned with the reason, and fails nothing. */
export async function saveAttachments(
  downloader: Downloader,
  sources: Source[],
  folder: string,
): Promise<Attachment[]> {
  const attachments: Attachment[] = [];
  for (const source of sources) {
    const urls = attachmentUrls(source.text, downloader.hosts).filter(
      (url) => !attachments.some((done) => done.url === url),
    );
    for (const url of urls) {
      try {
        if (attachments.length >= MOST_FILES) throw new Error(`only the first ${MOST_FILES} attachments are fetched`);
        const bytes = await download(downloader, new URL((await signedLink(downloader, source, url)) ?? url));
        const name = (new URL(url).pathname.split('/').at(-1) ?? '').replace(/[^\w.-]/g, '_').slice(-100);
        const path = join(folder, `${attachments.length + 1}-${name}`);
        await mkdir(folder, { recursive: true });
        await writeFile(path, bytes);
        attachments.push({ url, path });
      } catch (error) {
        attachments.push({ url, failure: messageOf(error instanceof TypeError ? (error.cause ?? error) : error) });
      }
    }
  }
  return attachments;
}

/** A private image is readable through the link in the rendered text, which lasts minutes and so is never kept. */
async function signedLink({ repo }: Downloader, { path }: Source, url: string): Promise<string | undefined> {
  const id = UUID.exec(url)?.[0];
  if (!id) return undefined;
  const accept = 'application/vnd.github.full+json';
  const rendered = await repo.client.get(path, z.object({ body_html: z.string().nullish() }), { accept });
  const links = [...(rendered.body_html ?? '').matchAll(/\b(?:src|href)="(https?:[^"]+)"/g)].map(
    ([, link = '']) => link,
  );
  return links.find((link) => link.includes(id) && link.includes('jwt='))?.replaceAll('&amp;', '&');
}

async function download({ repo, hosts, token }: Downloader, start: URL): Promise<Buffer> {
  const signal = AbortSignal.timeout(TIMEOUT);
  const api = new URL(repo.client.apiUrl);
  let url = start;
  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    const isSecure = [api.protocol, 'https:'].includes(url.protocol);
    const isSite = hosts.some((host) => url.host === host || url.host === `media.${host}`);
    if (!isSecure || !(isSite || STORAGE.test(url.host))) throw new Error(`${url.origin} is not one of GitHub's hosts`);
    const sendsToken = hosts.includes(url.host) && hop === 0 && !url.searchParams.has('jwt');
    const response = await fetch(url, {
      redirect: 'manual',
      signal,
      headers: sendsToken ? { authorization: `token ${token}` } : {},
    });
    const location = response.headers.get('location');
    if (response.ok) return bytesOf(response, start);
    await response.body?.cancel();
    const hint = response.status === 404 ? ': it is gone, or private and closed to this kind of token' : '';
    if (!location) throw new Error(`GitHub answered ${response.status}${hint}`);
    url = new URL(location, url);
  }
  throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
}

async function bytesOf(response: Response, url: URL): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (Math.max(size, Number(response.headers.get('content-length'))) > LARGEST)
      throw new Error('it is larger than 25 MB');
    chunks.push(chunk);
  }
  const isPage = response.headers.get('content-type')?.startsWith('text/html') && !/\.html?$/i.test(url.pathname);
  if (isPage) throw new Error('GitHub answered with a web page, such as its sign-in page, and not with the file');
  return Buffer.concat(chunks);
}
