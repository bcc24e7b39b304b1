import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Attachment } from '../tracker.ts';
import { type Downloader, download, whyNotDownloaded } from './download.ts';
import { attachmentUrls } from './mentions.ts';

const LARGEST = 25 * 1024 * 1024;
const MOST_FILES = 20;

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
  const { uploads } = downloader.repo.forge;
  const attachments: Attachment[] = [];
  for (const source of sources) {
    const linked = attachmentUrls(source.text, downloader.hosts, uploads);
    const urls = [...new Set([...linked, ...((await uploads.unlinked?.(downloader.repo, source)) ?? [])])].filter(
      (url) => !attachments.some((done) => done.url === url),
    );
    for (const url of urls) {
      try {
        if (attachments.length >= MOST_FILES) throw new Error(`only the first ${MOST_FILES} attachments are fetched`);
        const link = new URL(await uploads.downloadLink(downloader, source, url));
        const bytes = await bytesOf(await download(downloader, link, uploads.storage), link);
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
  if (isPage) throw new Error('the server answered with a web page, such as its sign-in page, and not with the file');
  return Buffer.concat(chunks);
}
