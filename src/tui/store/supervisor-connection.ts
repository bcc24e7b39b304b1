import type { Tally } from '../../overview/rows.ts';
import { type Client, connect } from '../../supervisor/client.ts';
import type { Changes, Method, Notification, Params, Result, Snapshot } from '../../supervisor/protocol.ts';
import { messageOf } from '../../text/errors.ts';
import type { Environment } from '../screen/terminal.ts';

export interface ConnectionEvents {
  snapshot(snapshot: Snapshot & { tally?: Tally }): void;
  changes(changes: Changes): void;
  log(batch: Notification<'log'>): void;
  /** Its own state changed, or an answer came. */
  changed(): void;
}

const RETRY_MS = 400;
/** More than a screen holds. */
const FIRST_TASKS = 100;

/** The connection to the supervisor, made again whenever it is lost. */
export class SupervisorConnection {
  state: 'connecting' | 'online' | 'offline' = 'connecting';
  /** Why a supervisor that is there could not be used. */
  problem: string | undefined;
  lostAt: number | undefined;
  /** Grows when everything asked for earlier should be asked for again. */
  epoch = 0;
  readonly #env: Environment;
  readonly events: ConnectionEvents;
  #client: Client | undefined;
  #retry: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(env: Environment, events: ConnectionEvents) {
    this.#env = env;
    this.events = events;
  }

  get online(): boolean {
    return this.state === 'online';
  }

  open(): void {
    this.#serve().then(
      () => this.#lost(undefined),
      (error: unknown) => this.#lost(messageOf(error)),
    );
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#retry);
    this.#client?.close();
  }

  async call<M extends Method>(method: M, params: Params<M>): Promise<Result<M>> {
    if (!this.#client) throw new Error('The supervisor is away.');
    return this.#client.call(method, params);
  }

  /** Resolves when the connection ends, or if there is none to be had. */
  async #serve(): Promise<void> {
    const client = await connect(this.#env);
    if (!client) return;
    this.#client = client;
    if (this.#closed) return;
    const ended = new Promise<void>((resolve) => client.onClose(resolve));
    client.on('changed', this.events.changes);
    client.on('log', this.events.log);
    // Thousands of rows take longer to arrive than the console takes to start.
    if (this.lostAt === undefined) this.#receive(await client.call('glance', { tasks: FIRST_TASKS }));
    this.#receive(await client.subscribe());
    await ended;
  }

  #receive(snapshot: Snapshot & { tally?: Tally }): void {
    this.events.snapshot(snapshot);
    if (!this.online) this.epoch += 1;
    this.state = 'online';
    this.problem = this.lostAt = undefined;
    this.events.changed();
  }

  #lost(problem: string | undefined): void {
    this.#client?.close();
    this.#client = undefined;
    if (this.#closed) return;
    this.#retry = setTimeout(() => this.open(), RETRY_MS);
    if (this.state === 'offline' && problem === this.problem) return;
    if (this.online) this.lostAt = Date.now();
    this.state = 'offline';
    this.problem = problem;
    this.events.changed();
  }
}
