import * as z from 'zod';
import type { ForgeClient } from '../forge/client.ts';
import { unless } from '../forge/failure.ts';

const Permission = z.object({ permission: z.string() });

export async function mayWrite(client: ForgeClient, repo: string, login: string): Promise<boolean> {
  const path = `/repos/${repo}/collaborators/${encodeURIComponent(login)}/permission`;
  const answer = await unless([404], client.get(path, Permission));
  return ['admin', 'maintain', 'write', 'push'].includes(answer?.permission ?? 'none');
}
