// The original's users register agents by editing a table in its Python source. It is read as data, and never run.
import { join } from 'node:path';
import * as z from 'zod';
import { parseEditedJson } from '../../storage/edited-json.ts';
import { readText } from '../../storage/files.ts';
import type { Profile } from '../agents.ts';
import { Names, TypedLevel } from '../input.ts';

const TABLE = /^AGENT_CONTRACTS\b[^=\n]*= *(\{.*?^\})/ms;
const PYTHON_TOKEN = /"(?:\\.|[^"\\])*"|'[^'\\]*'|#.*|\b(?:True|False|None)\b/g;

const Entry = z.object({
  caps: Names,
  model_families: Names,
  max_execute_level: TypedLevel,
  max_review_level: TypedLevel,
  default_execute_level: TypedLevel.optional(),
  default_review_level: TypedLevel.optional(),
  model_level_overrides: z.record(z.string(), z.object({ execute: TypedLevel })).optional(),
});

/** None if the board's folder does not hold the scripts. */
export function originalAgents(source: string): Record<string, Profile> {
  const file = join(source, 'board_contract.py');
  const table = TABLE.exec(readText(file) ?? '')?.[1];
  if (table === undefined) return {};
  const json = table.replace(PYTHON_TOKEN, asJson);
  const { value } = parseEditedJson(
    `AGENT_CONTRACTS in ${file}`,
    json,
    z.record(z.string(), Entry.transform(profileOf)),
  );
  return value;
}

function asJson(token: string): string {
  if (token.startsWith('"')) return token;
  if (token.startsWith("'")) return JSON.stringify(token.slice(1, -1));
  if (token.startsWith('#')) return '';
  return token === 'None' ? 'null' : token.toLowerCase();
}

function profileOf(entry: z.infer<typeof Entry>): Profile {
  const models = Object.entries(entry.model_level_overrides ?? {}).map(([model, { execute }]) => [model, execute]);
  return {
    caps: entry.caps,
    model_families: entry.model_families,
    max_execute_level: entry.default_execute_level ?? entry.max_execute_level,
    max_review_level: entry.default_review_level ?? entry.max_review_level,
    model_levels: models.length > 0 ? Object.fromEntries(models) : undefined,
  };
}
