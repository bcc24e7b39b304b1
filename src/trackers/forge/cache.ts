import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { listFolder, readLossyText, writeText } from '../../storage/files.ts';
import { blockValue } from '../../text/blocks.ts';

const VERSION = 1;

/** Files that spare requests. The forge holds the truth, so one that is damaged or of another version reads as missing. */
export class Cache {
  readonly #dir: string;
  readonly #scope: string;
  readonly #readOnly: boolean;

  /** `scope` tells whose files these are: ETags and permissions hold for one repository and token only. */
  constructor(dir: string, scope: string, readOnly: boolean) {
    this.#dir = dir;
    this.#scope = scope;
    this.#readOnly = readOnly;
  }

  read<T>(name: string, schema: z.ZodType<T>): T | undefined {
    const file = z.object({ v: z.literal(VERSION), scope: z.literal(this.#scope), data: schema });
    return file.safeParse(blockValue(readLossyText(this.#path(name)) ?? '')).data?.data;
  }

  write(name: string, data: object): void {
    if (!this.#readOnly) writeText(this.#path(name), JSON.stringify({ v: VERSION, scope: this.#scope, data }), 0o600);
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
