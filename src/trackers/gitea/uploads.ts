import * as z from 'zod';
import { piecesOf, textOf } from '../../text/markdown-pieces.ts';
import { unless } from '../forge/failure.ts';
import type { Forge } from '../forge/forge.ts';
import { User } from '../forge/shapes.ts';

const UPLOAD = /\/attachments\/([\da-f-]{36})$/;
/** Gitea's editor writes its links without the host. */
const RELATIVE_LINK = /(?<=[("']\/?attachments\/)[\da-f-]{36}/g;
const NO_HOST = /^$/;

const Holder = z.object({ user: User, assets: z.array(z.object({ uuid: z.string() })).nullish() });

export const uploads: Forge['uploads'] = {
  isUpload: ({ host, pathname }, hosts) => hosts.includes(host) && UPLOAD.test(pathname),

  async unlinked(repo, { text, path }) {
    const linked = textOf(piecesOf(text), ({ kind }) => kind !== 'comment').match(RELATIVE_LINK) ?? [];
    const holder = path.startsWith(`${repo.path}/issues/`)
      ? await unless([404], repo.client.get(path, Holder))
      : undefined;
    // An outsider can add a file to their issue after it was approved.
    const attached = holder?.assets?.length && (await repo.trust.has(holder.user)) ? holder.assets : [];
    return [...linked, ...attached.map(({ uuid }) => uuid)].map((id) => addressOf(repo.client.apiUrl, id));
  },

  downloadLink: async ({ repo }, _, url) =>
    addressOf(repo.client.apiUrl, UPLOAD.exec(new URL(url).pathname)?.[1] ?? ''),
  storage: NO_HOST,
};

function addressOf(apiUrl: string, id: string): string {
  return new URL(`../attachments/${id}`, apiUrl).href;
}
