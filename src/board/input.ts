import * as z from 'zod';
import { Refusal } from '../text/errors.ts';
import { Level } from '../workflow/task.ts';

const List = z.union([z.string(), z.array(z.string())], 'expected a list, such as ["a", "b"]');

/** A list as people type one: an array or a single string, with either kind of comma. */
export const Items = List.transform((list) => [
  ...new Set([list].flat().flatMap((item) => item.normalize('NFKC').split(/[\s,、]+/))),
]).transform((items) => items.filter(Boolean));

export const Names = Items.transform((items) => [...new Set(items.map((item) => item.toLowerCase()))]);

export const TypedLevel = z.string().trim().toUpperCase().pipe(Level);

/** The value, or a refusal that names the first few fields that are wrong. */
export function checked<T>(schema: z.ZodType<T>, value: unknown, subject: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = result.error.issues
    .slice(0, 3)
    .map(({ path, message }) => (path.length > 0 ? `${path.join('.')}: ${message}` : message));
  throw new Refusal(`${subject} is not valid. ${problems.join('; ')}.`);
}
