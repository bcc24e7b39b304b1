import { EventEmitter } from 'node:events';
import type { Environment } from '../processes/spawn.ts';
import { type Link, OTHER_VERSION, openLink } from './link.ts';
import {
  METHODS,
  type Method,
  NOTIFICATIONS,
  type Notification,
  type NotificationName,
  type Params,
  type Result,
  type Snapshot,
} from './protocol.ts';

const CHECKED_TASKS = 100;

/** A connection to this home's supervisor, or nothing if none runs. */
export async function connect(env: Environment): Promise<Client | undefined> {
  const link = await openLink(env);
  return link && new Client(link);
}

export class Client {
  readonly #link: Link;
  readonly #events = new EventEmitter();

  constructor(link: Link) {
    this.#link = link;
    link.onNotification = (name, params) => {
      if (!Object.hasOwn(NOTIFICATIONS, name)) return;
      this.#events.emit(name, NOTIFICATIONS[name as NotificationName].parse(params));
    };
  }

  /** What the supervisor refuses is thrown as a `Refusal`. */
  async call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    return checked(method, await this.#link.request(method, params));
  }

  /** The check is for a supervisor of another version, and the first rows show that as well as ten thousand do. */
  async subscribe(): Promise<Snapshot> {
    const { tasks = [], ...rest } = (await this.#link.request('subscribe', {})) as Partial<Snapshot>;
    return { ...checked('subscribe', { ...rest, tasks: tasks.slice(0, CHECKED_TASKS) }), tasks };
  }

  on<N extends NotificationName>(name: N, handler: (notification: Notification<N>) => void): void {
    this.#events.on(name, handler);
  }

  /** Called once, whichever side ends the connection. */
  onClose(handler: () => void): void {
    void this.#link.closed.then(handler);
  }

  close(): void {
    this.#link.close();
  }
}

export function checked<M extends Method>(method: M, reply: unknown): Result<M> {
  const result = METHODS[method].result.safeParse(reply);
  if (result.success) return result.data as Result<M>;
  throw new Error(OTHER_VERSION);
}
