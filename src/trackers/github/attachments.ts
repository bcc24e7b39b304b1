import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import type { Attachment } from '../tracker.ts';
import { type Downloader, download, whyNotDownloaded } from './download.ts';
import { attachmentUrls } from './mentions.ts';

const LARGEST = 25 * 1024 * 1024;
const MOST_FILES = 20;
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
/** Where GitHub keeps uploads, and sends a download on to. */
const STORAGE = /\.githubusercontent\.com$|^github-production-[\w-]+\.s3\.amazonaws\.com$/;

/** Trusted text, and the API path of the issue or comment that holds it. */
export interface Source {
  text: string;
  path: string;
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
        const link = new URL((await signedLink(downloader, source, url)) ?? url);
        const bytes = await bytesOf(await download(downloader, link, STORAGE), link);
        const name = (new URL(url).pathname.split('/').at(-1) ?? '').replace(/[^\w.-]/g, '_').slice(-100);
        const path = join(folder, `${attachments.length + 1}-${name}`);
        await mkdir(folder, { recursive: true });
        await writeFile(path, bytes);
        attachments.push({ url, path });
      } catch (error) {
        attachments.push({ url, failure: whyNotDownloaded(error) });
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
