import { lstatSync } from 'node:fs';
import type { SessionFiles, StreamReader } from '../agents/agent.ts';
import { orNothing } from '../sandbox/links.ts';
import { LineFollower } from './output.ts';

/** The agent can write the file, so it may be of any size. */
const MOST_BYTES = 256 * 1024 * 1024;

/** Feeds a reader the agent's own record of its conversation, once the stream has named that. */
export class SessionFollower {
  readonly #reader: StreamReader;
  readonly #find: (session: string) => string | undefined;
  #file?: LineFollower;

  constructor(reader: StreamReader, files: SessionFiles | undefined, folder: string | undefined) {
    this.#reader = reader;
    this.#find = (session) => (folder ? files?.find(folder, session) : undefined);
  }

  /** Reads one chunk, and says whether there was any. A file that cannot be read has none. */
  advance(): boolean {
    return orNothing(() => this.#advance()) ?? false;
  }

  #advance(): boolean {
    this.#file ??= this.#open();
    return this.#file !== undefined && this.#file.offset < MOST_BYTES && this.#file.advance();
  }

  #open(): LineFollower | undefined {
    const wanted = this.#reader.sessionFile?.();
    const path = wanted && this.#find(wanted.session);
    return path && lstatSync(path).isFile() ? new LineFollower(path, wanted.read) : undefined;
  }
}
