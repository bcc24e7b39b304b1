import * as z from 'zod';
import type { Source } from '../forge/attachments.ts';
import type { Downloader } from '../forge/download.ts';
import type { Forge } from '../forge/forge.ts';

const UPLOAD_PATH =
  /^\/(?:user-attachments\/(?:assets|files)\/|[^/]+\/[^/]+\/(?:assets|files)\/\d+\/|storage\/user\/)./;
const IMAGE_HOSTS = ['user-images.githubusercontent.com', 'private-user-images.githubusercontent.com'];
const UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;
/** Where GitHub keeps uploads, and sends a download on to. */
const STORAGE = /\.githubusercontent\.com$|^github-production-[\w-]+\.s3\.amazonaws\.com$/;

export const uploads: Forge['uploads'] = {
  isUpload: ({ host, pathname }, hosts) =>
    IMAGE_HOSTS.includes(host) || (hosts.includes(host) && UPLOAD_PATH.test(pathname)),
  downloadLink: async (downloader, source, url) => (await signedLink(downloader, source, url)) ?? url,
  storage: STORAGE,
};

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
