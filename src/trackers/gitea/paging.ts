import { linkedPage } from '../forge/client.ts';
import type { Exchange } from '../forge/transport.ts';

export const PAGE = { parameter: 'limit', size: 50 };

/** These ignore `page`, and give the whole list every time. */
const UNPAGED = /\/(?:comments|assignees)$/;

/**
 * Some lists link to their next page, some give a total, and some say nothing. The link itself is never followed: it
 * starts with the server's ROOT_URL, which need not be the address by which ccloop reaches it.
 */
export function nextPage(url: URL, reply: Exchange): string | undefined {
  const items: unknown = Array.isArray(reply.data) ? reply.data : Object(reply.data).statuses;
  if (!Array.isArray(items) || items.length === 0 || UNPAGED.test(url.pathname)) return undefined;
  const page = Number(url.searchParams.get('page') ?? 1);
  const hasMore = reply.headers.link
    ? linkedPage(reply) !== undefined
    : items.length === PAGE.size || Number(reply.headers['x-total-count']) > page * items.length;
  const next = new URL(url);
  next.searchParams.set('page', String(page + 1));
  return hasMore ? next.href : undefined;
}
