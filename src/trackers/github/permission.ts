import * as z from 'zod';
import type { ForgeClient } from '../forge/client.ts';
import { unless } from '../forge/failure.ts';

const Permission = z.object({ permission: z.string() });
const Collaborator = z.object({ login: z.string(), permissions: z.object({ push: z.boolean() }).optional() });

export async function mayWrite(client: ForgeClient, repo: string, login: string): Promise<boolean> {
  const path = `/repos/${repo}/collaborators/${encodeURIComponent(login)}/permission`;
  const answer = await unless([404], client.get(path, Permission));
  return ['admin', 'maintain', 'write', 'push'].includes(answer?.permission ?? 'none');
}

export function writers(client: ForgeClient, repo: string, mostRequests: number): Promise<string[] | undefined> {
  const list = async (): Promise<string[] | undefined> => {
    const pages: z.infer<typeof Collaborator>[][] = [];
    for await (const page of client.pages(client.paged(`/repos/${repo}/collaborators?permission=push`), Collaborator)) {
      if (pages.push(page) >= mostRequests) return undefined;
    }
    return pages.flat().flatMap(({ login, permissions }) => (permissions?.push ? login : []));
  };
  return unless([403, 404], list());
}
