import { createRequire } from 'node:module';

/** The built file of one of ccloop's own programs, `src/<folder>/<name>.main.ts`. Run it with `process.execPath`. */
export function programPath(name: string): string {
  return createRequire(import.meta.url).resolve(`#programs/${name}`);
}
