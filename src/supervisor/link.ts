import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createConnection, type Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { JSONRPCClient, JSONRPCErrorCode, JSONRPCErrorException } from 'json-rpc-2.0';
import type { Environment } from '../processes/spawn.ts';
import { hasCode, messageOf, Refusal } from '../text/errors.ts';
import { SECOND } from '../text/time.ts';
import { frame, LARGEST_REPLY, LARGEST_REQUEST, MessageTooLarge, REFUSED, readMessages } from './framing.ts';
import type { Method } from './protocol.ts';
import { socketPath, withAddress } from './socket-path.ts';

/** These are answered from memory, so silence means that the supervisor is suspended or hung. */
const QUICK: readonly Method[] = ['snapshot', 'glance', 'subscribe', 'drain'];
const TIMEOUT = 15 * SECOND;

export const OTHER_VERSION = 'The supervisor runs another version of ccloop. Restart it: its agents keep running.';

/** Nothing if no supervisor runs. */
export async function openLink(env: Environment): Promise<Link | undefined> {
  const path = socketPath(env);
  if (!existsSync(path)) return undefined;
  try {
    return await withAddress(path, async (address) => {
      const socket = createConnection(address);
      await once(socket, 'connect');
      return new Link(socket);
    });
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'ENOTSOCK')) return undefined;
    throw new Error(`Cannot reach the supervisor at ${path}: ${messageOf(error)}`);
  }
}

/** JSON-RPC to the supervisor, with nothing checked. `Client` adds the schemas, which take a while to load. */
export class Link {
  readonly #socket: Socket;
  readonly #rpc = new JSONRPCClient((request) => this.#send(request));
  readonly closed: Promise<void>;
  onNotification?: (name: string, params: unknown) => void;

  constructor(socket: Socket) {
    this.#socket = socket;
    this.closed = this.#listen();
  }

  async request(method: Method, params: object): Promise<unknown> {
    const silence = `The supervisor did not answer within ${TIMEOUT / SECOND} s. If it is suspended, resume it.`;
    const deadline = QUICK.includes(method) ? setTimeout(() => this.close(silence), TIMEOUT) : undefined;
    try {
      return await this.#rpc.request(method, params);
    } catch (error) {
      if (!(error instanceof JSONRPCErrorException)) throw error;
      if (error.code === JSONRPCErrorCode.MethodNotFound) throw new Error(OTHER_VERSION);
      throw error.code === REFUSED ? new Refusal(error.message) : error;
    } finally {
      clearTimeout(deadline);
    }
  }

  close(cause = 'The connection to the supervisor was closed.'): void {
    this.#rpc.rejectAllPendingRequests(cause);
    this.#socket.destroy();
  }

  #send(request: object): void {
    const message = frame(request);
    if (Buffer.byteLength(message) > LARGEST_REQUEST) throw new MessageTooLarge(LARGEST_REQUEST);
    if (!this.#socket.writable) throw new Error('The supervisor went away.');
    this.#socket.write(message);
  }

  async #listen(): Promise<void> {
    this.#socket.on('error', () => this.#socket.destroy());
    try {
      for await (const text of readMessages(this.#socket, LARGEST_REPLY)) {
        const message = JSON.parse(text);
        if (message.method) {
          this.onNotification?.(message.method, message.params);
        } else {
          this.#rpc.receive(message);
          // The caller must have its snapshot before it hears of the changes to it.
          await setImmediate();
        }
      }
      this.close('The supervisor went away before it answered.');
    } catch (error) {
      this.close(`The connection to the supervisor broke: ${messageOf(error)}`);
    }
  }
}
