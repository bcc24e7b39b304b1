import type { Socket } from 'node:net';
import { createJSONRPCErrorResponse, createJSONRPCNotification, JSONRPCErrorCode } from 'json-rpc-2.0';
import { matches } from '../logs/lines.ts';
import type { LogLine } from '../overview/rows.ts';
import { messageOf } from '../text/errors.ts';
import { SECOND } from '../text/time.ts';
import { frame, LARGEST_REQUEST, readMessages } from './framing.ts';
import { PendingChanges } from './pending-changes.ts';
import type { Changes, LogFilter, Notification, NotificationName } from './protocol.ts';

/** After a quiet spell news goes out at once. Under a flood it goes out in batches, this far apart. */
const BATCH_MS = 20;
const MOST_WAITING_LINES = 4000;
const MOST_OPEN_REQUESTS = 64;

/** One client of the socket. However slowly it reads, what waits for it stays bounded and nobody waits on it. */
export class Connection {
  readonly #socket: Socket;
  #changes?: PendingChanges;
  #filter?: LogFilter;
  #waiting: Notification<'log'> = { stream: 0, lines: [], dropped: 0 };
  #flushedAt = -BATCH_MS;
  #flushDue = false;

  constructor(socket: Socket) {
    this.#socket = socket;
    socket.on('error', () => socket.destroy());
    socket.on('drain', () => this.#flushSoon());
  }

  /** Answers requests until the client has no more. */
  async answer(reply: (request: string) => Promise<object | null>): Promise<void> {
    const open = new Set<Promise<unknown>>();
    try {
      for await (const request of readMessages(this.#socket, LARGEST_REQUEST)) {
        const answered: Promise<unknown> = reply(request)
          .then((response) => response && this.#send(response))
          .catch((error) => this.#reject(error))
          .finally(() => open.delete(answered));
        open.add(answered);
        if (open.size >= MOST_OPEN_REQUESTS) await Promise.race(open);
      }
    } catch (error) {
      void this.#reject(error);
    }
    await Promise.all(open);
    this.close();
  }

  get subscribed(): boolean {
    return this.#changes !== undefined;
  }

  subscribe(): void {
    this.#changes = new PendingChanges();
  }

  /** Replaces the earlier log stream, and gives the new one's number. */
  follow(filter: LogFilter): number {
    this.#filter = filter;
    this.#waiting = { stream: this.#waiting.stream + 1, lines: [], dropped: 0 };
    return this.#waiting.stream;
  }

  publish(changes: Changes): void {
    if (!this.#changes) return;
    this.#changes.add(changes);
    this.#flushSoon();
  }

  log(line: LogLine): void {
    if (!this.#filter || !matches(line, this.#filter)) return;
    if (this.#waiting.lines.push(line) >= MOST_WAITING_LINES) this.#flush();
    const { lines } = this.#waiting;
    if (lines.length >= MOST_WAITING_LINES) this.#waiting.dropped += lines.splice(0, MOST_WAITING_LINES / 4).length;
    this.#flushSoon();
  }

  close(): void {
    this.#flush();
    this.#socket.destroySoon();
    setTimeout(() => this.#socket.destroy(), SECOND / 2).unref();
  }

  #flushSoon(): void {
    if (this.#flushDue) return;
    this.#flushDue = true;
    const flush = () => {
      this.#flushDue = false;
      this.#flush();
    };
    const wait = this.#flushedAt + BATCH_MS - performance.now();
    if (wait > 0) setTimeout(flush, wait);
    else setImmediate(flush);
  }

  #flush(): void {
    if (this.#socket.writableNeedDrain) return;
    this.#flushedAt = performance.now();
    const changes = this.#changes?.take();
    if (changes) this.#notify('changed', changes);
    if (this.#waiting.lines.length === 0) return;
    this.#notify('log', this.#waiting);
    this.#waiting = { stream: this.#waiting.stream, lines: [], dropped: 0 };
  }

  #notify<N extends NotificationName>(name: N, params: Notification<N>): void {
    void this.#send(createJSONRPCNotification(name, params));
  }

  #reject(error: unknown): Promise<unknown> {
    return this.#send(createJSONRPCErrorResponse(null, JSONRPCErrorCode.InvalidRequest, messageOf(error)));
  }

  /** Resolves once the message is out of this process, or never will be. */
  async #send(message: object): Promise<void> {
    if (this.#socket.writable) await new Promise((sent) => this.#socket.write(frame(message), sent));
  }
}
