import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { listFolder, readLossyText, writeText } from '../../storage/files.ts';
import { blockValue } from '../../text/blocks.ts';

const VERSION = 1;

/** Files that spare requests. The forge holds the truth, so one that is damaged or of another version reads as missing. */
export class Cache {
  readonly #dir: string;
  readonly #scopes: [string, ...string[]];
  readonly #readOnly: boolean;

  /** `scopes` tell whose files these are. They are written under the first, and read under any. */
  constructor(dir: string, scopes: [string, ...string[]], readOnly: boolean) {
    this.#dir = dir;
    this.#scopes = scopes;
    this.#readOnly = readOnly;
  }

  read<T>(name: string, schema: z.ZodType<T>): T | undefined {
    const file = z.object({ v: z.literal(VERSION), scope: z.literal(this.#scopes), data: schema });
    return file.safeParse(blockValue(readLossyText(this.#path(name)) ?? '')).data?.data;
  }

  write(name: string, data: object): void {
    if (!this.#readOnly)
      writeText(this.#path(name), JSON.stringify({ v: VERSION, scope: this.#scopes[0], data }), 0o600);
  }

  remove(name: string): void {
    if (!this.#readOnly) rmSync(this.#path(name), { force: true });
  }

  names(): string[] {
    return listFolder(this.#dir).flatMap((file) => /^(.+)\.json$/.exec(file)?.[1] ?? []);
  }

  #path(name: string): string {
    return join(this.#dir, `${name}.json`);
  }
}
