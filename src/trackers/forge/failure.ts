import * as z from 'zod';
import { head } from '../../text/words.ts';
import type { Api } from './forge.ts';
import type { ReplyHeaders } from './transport.ts';

/** The forge answered no, or did not answer. Without an answer the status is 0. */
export class ForgeError extends Error {
  readonly status: number;
  /** The forge's own words. */
  readonly complaint: string;

  constructor(message: string, status: number, complaint = '') {
    super(message);
    this.status = status;
    this.complaint = complaint;
  }

  /** Whether a write that failed this way may have landed all the same. */
  get doubtful(): boolean {
    return this.status === 0 || this.status >= 500;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ForgeError {
  return error instanceof ForgeError && statuses.includes(error.status);
}

/** The answer, or nothing if the forge refused with one of these statuses. */
export async function unless<T>(statuses: number[], answer: Promise<T>): Promise<T | undefined> {
  try {
    return await answer;
  } catch (error) {
    if (hasStatus(error, ...statuses)) return undefined;
    throw error;
  }
}

const Detail = z.object({ message: z.string(), field: z.string(), code: z.string() }).partial();
const Complaint = z.object({ message: z.string(), errors: z.array(z.union([z.string(), Detail])).catch([]) });

/** What the forge said in the body of a refusal. */
export function complaintIn(data: unknown): string {
  const { message = '', errors = [] } = Complaint.safeParse(Object(data).details ?? data).data ?? {};
  const details = errors.map((error) =>
    typeof error === 'string' ? error : (error.message ?? `${error.field} ${error.code}`),
  );
  return head([message, ...details].join(': '), 400);
}

export function refusal(
  { name, settings, login, missingScope }: Api,
  request: string,
  status: number,
  headers: ReplyHeaders,
  complaint: string,
): ForgeError {
  const repo = /\/repos\/([^/]+\/[^/]+)(?:\/issues|\/labels)?$/.exec(request)?.[1];
  const needed = headers['x-accepted-github-permissions'];
  let message = `${name} answered ${status} to ${request}${complaint && ` (${complaint})`}.`;
  if (status === 401) {
    message = `${name} rejected the token (401 ${complaint}). Put a valid one in ${settings.token}${login ? `, or ${login}` : ''}.`;
  } else if (status === 404 && repo) {
    message = `The repository ${repo} was not found, or the token cannot see it. Check ${settings.repo} and the token's access.`;
  } else if (status === 403) {
    const scope = missingScope?.(complaint);
    const grant = needed ? `Grant it ${needed}` : 'Give its user write access to the repository';
    const remedy = scope ? `Put one that also has ${scope} in ${settings.token}` : grant;
    message = `The token lacks permission for ${request} (403 ${complaint}). ${remedy}.`;
  } else if (status === 301) {
    message = `${name} says that the target of ${request} has moved. If the repository was renamed, update ${settings.repo}.`;
  }
  return new ForgeError(message, status, complaint);
}
