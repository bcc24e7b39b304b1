import { isIP } from 'node:net';
import { createClient } from '@redis/client';
import { messageOf } from '../../text/errors.ts';
import { SECOND } from '../../text/time.ts';

const DEADLINE_MS = 2 * SECOND;

/** Each takes a key, the value that it is expected to have, and then its own arguments. They return 1 or 0. */
const SCRIPTS = {
  // A missing lease is put back: the server may have restarted, and nobody else has taken the account.
  renew: `local now = redis.call('GET', KEYS[1])
    if now and now ~= ARGV[1] then return 0 end
    redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) return 1`,
  free: `if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
    return redis.call('DEL', KEYS[1])`,
  replace: `if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
    redis.call('SET', KEYS[1], ARGV[2]) return 1`,
};

type Connection = ReturnType<typeof connect>;

/** Redis or Valkey. It connects when needed and queues nothing, so with the server away every call fails quickly. */
export class RedisServer {
  readonly #url: string;
  #connection?: Connection;

  constructor(url: string) {
    // The URL may hold a password, so no message quotes it.
    if (!/^rediss?:\/\//i.test(url) || !URL.canParse(url)) {
      throw new Error('CLAUDE_ACCOUNT_LOCK_URL must look like redis://:password@host:6379, or rediss:// for TLS.');
    }
    this.#url = url;
  }

  async get(key: string): Promise<string | undefined> {
    const value = await this.#send(['GET', key]);
    return typeof value === 'string' ? value : undefined;
  }

  async create(key: string, value: string, lifeMs: number): Promise<boolean> {
    return (await this.#send(['SET', key, value, 'NX', 'PX', String(lifeMs)])) !== null;
  }

  async run(script: keyof typeof SCRIPTS, key: string, expected: string, ...args: string[]): Promise<boolean> {
    return (await this.#send(['EVAL', SCRIPTS[script], '1', key, expected, ...args])) === 1;
  }

  close(): void {
    if (this.#connection?.client.isOpen) this.#connection.client.destroy();
    this.#connection = undefined;
  }

  async #send(command: string[]): Promise<unknown> {
    if (!this.#connection?.client.isOpen) this.#connection = connect(this.#url);
    const connection = this.#connection;
    let timer: NodeJS.Timeout | undefined;
    const deadline = new Promise((_, reject) => {
      timer = setTimeout(() => reject(new Error(`no answer within ${DEADLINE_MS / SECOND} s`)), DEADLINE_MS);
    });
    try {
      return await Promise.race([connection.ready.then(() => connection.client.sendCommand(command)), deadline]);
    } catch (error) {
      if (this.#connection === connection) this.close();
      const { host } = new URL(this.#url);
      throw new Error(
        `The account lock server ${host} is unavailable (${messageOf(error)}). Nothing new starts without it.`,
      );
    } finally {
      clearTimeout(timer);
    }
  }
}

function connect(url: string) {
  const { protocol, hostname } = new URL(url);
  // Node sends no name unless told to, and many hosted servers share an address and route by it.
  const isNamed = protocol === 'rediss:' && !isIP(hostname.replace(/^\[|\]$/g, ''));
  const tls = isNamed ? { tls: true as const, servername: hostname } : {};
  const socket = { reconnectStrategy: false as const, connectTimeout: DEADLINE_MS, ...tls };
  const client = createClient({ url, RESP: 2, socket });
  // The same errors reject the calls that they affect.
  client.on('error', () => {});
  return { client, ready: client.connect() };
}
