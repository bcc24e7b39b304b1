import * as z from 'zod';
import { blockValue } from './blocks.ts';

/** A number as people write it in a block: 95, "95" or "#95". */
export const ItemNumber = z.preprocess(
  (value) => (typeof value === 'string' && /^#?\d+$/.test(value.trim()) ? Number(value.replace('#', '')) : value),
  z.int('must be a whole number').positive('must be above zero'),
);

/** One of these words, in any letter case. */
export function word<const T extends readonly [string, ...string[]]>(words: T) {
  return z.preprocess(
    (value) => (typeof value === 'string' ? value.trim().toLowerCase() : value),
    z.enum(words, `must be ${words.join(' or ')}`),
  );
}

/** Reads a block that a person typed. Full-width punctuation and curly quotes count as the plain ones. */
export function readTypedBlock<T>(name: string, raw: string, schema: z.ZodType<T>): { value: T } | { problem: string } {
  const json = blockValue(raw.normalize('NFKC').replace(/[“”]/g, '"'));
  if (json === undefined) return { problem: `The \`${name}\` block is not valid JSON.` };
  const { data, error } = schema.safeParse(json);
  if (!error) return { value: data };
  const faults = error.issues.slice(0, 3).map(({ path, message }) => {
    const place = path.map((key) => (typeof key === 'number' ? `item ${key + 1}` : `\`${String(key)}\``));
    return [...place, message].join(' ');
  });
  return { problem: `The \`${name}\` block is malformed: ${faults.join('; ')}.` };
}
