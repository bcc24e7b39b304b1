import { createHash } from 'node:crypto';

/** A short name that changes whenever one of the values does. */
export function fingerprint(...values: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(values)).digest('hex').slice(0, 16);
}
