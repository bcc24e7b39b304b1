import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { createConnection, type Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { JSONRPCClient, JSONRPCErrorException } from 'json-rpc-2.0';
import type { Environment } from '../processes/spawn.ts';
import { hasCode, messageOf, Refusal } from '../workflow/errors.ts';
import { SECOND } from '../workflow/time.ts';
import { frame, LARGEST_REPLY, LARGEST_REQUEST, MessageTooLarge, REFUSED, readMessages } from './framing.ts';
import {
  METHODS,
  type Method,
  NOTIFICATIONS,
  type Notification,
  type NotificationName,
  type Params,
  type Result,
} from './protocol.ts';
import { socketPath, withAddress } from './socket-path.ts';

/** These are answered from memory, so silence means that the supervisor is stopped or hung. */
const QUICK: readonly Method[] = ['snapshot', 'subscribe', 'drain'];
const PATIENCE = 15 * SECOND;
const OTHER_VERSION = 'The supervisor runs another version of ccloop. Restart it: its agents keep running.';

/** A connection to this home's supervisor, or nothing if none runs. */
export async function connect(env: Environment): Promise<Client | undefined> {
  const path = socketPath(env);
  if (!existsSync(path)) return undefined;
  try {
    return await withAddress(path, async (address) => {
      const socket = createConnection(address);
      await once(socket, 'connect');
      return new Client(socket);
    });
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'ENOTSOCK')) return undefined;
    throw new Error(`Cannot reach the supervisor at ${path}: ${messageOf(error)}`);
  }
}

export class Client {
  readonly #socket: Socket;
  readonly #events = new EventEmitter();
  readonly #rpc = new JSONRPCClient((request) => this.#send(request));
  readonly #closed: Promise<void>;

  constructor(socket: Socket) {
    this.#socket = socket;
    this.#closed = this.#listen();
  }

  async call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    const silence = `The supervisor did not answer within ${PATIENCE / SECOND} s. If it is suspended, resume it.`;
    const deadline = QUICK.includes(method) ? setTimeout(() => this.#end(silence), PATIENCE) : undefined;
    try {
      const result = METHODS[method].result.safeParse(await this.#rpc.request(method, params));
      if (!result.success) throw new Error(OTHER_VERSION);
      return result.data as Result<M>;
    } catch (error) {
      throw error instanceof JSONRPCErrorException && error.code === REFUSED ? new Refusal(error.message) : error;
    } finally {
      clearTimeout(deadline);
    }
  }

  on<N extends NotificationName>(name: N, handler: (notification: Notification<N>) => void): void {
    this.#events.on(name, handler);
  }

  /** Called once, whichever side ends the connection. */
  onClose(handler: () => void): void {
    void this.#closed.then(handler);
  }

  close(): void {
    this.#end('The connection to the supervisor was closed.');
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
        if (!message.method) {
          this.#rpc.receive(message);
          // The caller must have its snapshot before it hears of the changes to it.
          await setImmediate();
        } else if (Object.hasOwn(NOTIFICATIONS, message.method)) {
          const name: NotificationName = message.method;
          this.#events.emit(name, NOTIFICATIONS[name].parse(message.params));
        }
      }
      this.#end('The supervisor went away before it answered.');
    } catch (error) {
      this.#end(`The connection to the supervisor broke: ${messageOf(error)}`);
    }
  }

  #end(cause: string): void {
    this.#rpc.rejectAllPendingRequests(cause);
    this.#socket.destroy();
  }
}
