import * as z from 'zod';
import { isoTime, SECOND } from '../../text/time.ts';
import type { ForgeClient } from '../forge/client.ts';
import { type Changes, type Cursor, updated } from '../forge/issues.ts';
import { Issue } from '../forge/shapes.ts';

/** A change is stamped before it is committed, so the last few seconds are asked for again. */
const OVERLAP = 5 * SECOND;

/** Gitea has no ETags and cannot sort by update, so this reads every page of what changed since a time. */
export async function changesSince(
  client: ForgeClient,
  repo: string,
  { newest: since }: Cursor,
  resync: boolean,
): Promise<Changes | undefined> {
  const list = (query: string) => everyPage(client, client.paged(`/repos/${repo}/issues?${query}`));
  const open = resync ? await list('state=open') : undefined;
  const from = since || (open?.settledUntil ?? 0);
  const changed = await list(`state=all&since=${isoTime(from)}`);
  if (!open && changed.issues.length === 0) return undefined;

  // An issue that closes between two pages moves another onto the page that was already read.
  const mayHaveShifted = open?.isPaged && changed.issues.some(({ state }) => state === 'closed');
  const listed = [
    ...(open?.issues ?? []),
    ...changed.issues,
    ...(mayHaveShifted ? (await list('state=open')).issues : []),
  ];
  // Never far past the last change, since the time of a reply may be a proxy's.
  const latest = listed.reduce((time, issue) => Math.max(time, updated(issue) + SECOND), 0) || from;
  return { listed, isComplete: resync, cursor: { newest: Math.max(since, Math.min(latest, changed.settledUntil)) } };
}

async function everyPage(client: ForgeClient, path: string) {
  const { data, next, at } = await client.send({ method: 'GET', path }, z.array(Issue));
  const issues = next ? [...data, ...(await client.all(next, Issue))] : data;
  return { issues, isPaged: next !== undefined, settledUntil: (at || Date.now()) - OVERLAP };
}
