import * as z from 'zod';
import type { ForgeClient } from '../forge/client.ts';
import { type Changes, type Cursor, updated } from '../forge/issues.ts';
import { Issue } from '../forge/shapes.ts';

/** One conditional request for whatever changed last, and further pages until they reach what is known. */
export async function changesSince(
  client: ForgeClient,
  repo: string,
  { etag, newest }: Cursor,
  resync: boolean,
): Promise<Changes | undefined> {
  const path = `/repos/${repo}/issues`;
  const first = await client.getChanged(
    client.paged(`${path}?state=all&sort=updated&direction=desc`),
    z.array(Issue),
    etag,
  );
  if (!first && !resync) return undefined;

  const isWhole = first !== undefined && !first.next;
  const reachesKnown = (page: Issue[]) => page.some((issue) => updated(issue) < newest);
  const listed = [...(first?.data ?? [])];
  if (resync && !isWhole) {
    listed.push(...(await client.all(client.paged(`${path}?state=open`), Issue)));
  } else if (first?.next && !reachesKnown(first.data)) {
    for await (const page of client.pages(first.next, Issue)) {
      listed.push(...page);
      if (reachesKnown(page)) break;
    }
  }
  const cursor = { etag: first ? first.etag : etag, newest: Math.max(newest, ...(first?.data ?? []).map(updated)) };
  return { listed, isComplete: resync || isWhole, cursor };
}
