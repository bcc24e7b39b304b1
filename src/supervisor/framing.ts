import type { Socket } from 'node:net';

export const LARGEST_REQUEST = 1 << 20;
export const LARGEST_REPLY = 64 << 20;

/** JSON-RPC error codes of ccloop's own. */
export const FAILED = 1;
export const REFUSED = 2;

export class MessageTooLarge extends Error {
  constructor(limit: number) {
    super(`A message on the supervisor's socket may have ${limit >> 20} MB at most.`);
  }
}

/** The socket's messages, one a line. It reads no further than its caller has come. */
export async function* readMessages(socket: Socket, limit: number): AsyncGenerator<string> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of socket.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf('\n', start);
      const end = newline < 0 ? chunk.length : newline;
      parts.push(chunk.subarray(start, end));
      size += end - start;
      if (size > limit) throw new MessageTooLarge(limit);
      if (newline < 0) break;
      const message = Buffer.concat(parts).toString().trim();
      if (message) yield message;
      [parts, size, start] = [[], 0, end + 1];
    }
  }
}

export function frame(message: object): string {
  return `${JSON.stringify(message)}\n`;
}
