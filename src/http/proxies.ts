import { readFileSync } from 'node:fs';
import { unescape as decode } from 'node:querystring';
import type { Dispatcher } from 'undici';
import type { Environment } from '../processes/spawn.ts';
import { hostOf, isLoopback, literalAddresses } from '../runner/network/rules.ts';
import { loginHeader } from '../runner/network/upstream.ts';
import { upstreamFor } from '../runner/network/variables.ts';
import { messageOf } from '../text/errors.ts';

type Request = Pick<RequestInit, 'method' | 'redirect' | 'signal'> & {
  headers?: Record<string, string>;
  body?: string;
};

/** The proxies that one environment names. Each instance has its own, so none is set for the whole process. */
export class Proxies {
  readonly #env: Environment;
  readonly #dispatchers = new Map<string, Dispatcher>();

  constructor(env: Environment) {
    this.#env = env;
  }

  /** Nothing if the address is reached directly, which spares the process the memory that undici takes. */
  async dispatcherFor(url: URL): Promise<Dispatcher | undefined> {
    const proxy = this.#proxyFor(url);
    if (!proxy) return undefined;
    const dispatcher = this.#dispatchers.get(proxy.href) ?? (await dispatcherOf(proxy, this.#env));
    this.#dispatchers.set(proxy.href, dispatcher);
    return dispatcher;
  }

  /** As `fetch`, but what it throws has the reason in its message. */
  async fetch(url: URL, request: Request): Promise<Response> {
    const dispatcher = await this.dispatcherFor(url);
    try {
      if (!dispatcher) return await fetch(url, request);
      // Node's own `fetch` is another version of undici, and need not fit this one's dispatcher.
      return (await (await undici()).fetch(url, { ...request, dispatcher })) as unknown as Response;
    } catch (error) {
      throw this.failure(url, error);
    }
  }

  /** The innermost cause, and the proxy without its login. */
  failure(url: URL, error: unknown): Error {
    if (error instanceof Error && error.cause instanceof Error) return this.failure(url, error.cause);
    const proxy = this.#proxyFor(url);
    return new Error(proxy ? `${messageOf(error)}, through the proxy ${proxy.host}` : messageOf(error));
  }

  /** By the rules that a sandboxed run's requests follow. */
  #proxyFor(url: URL): URL | undefined {
    const host = hostOf(url);
    if (literalAddresses(host)?.some(isLoopback)) return undefined;
    const [scheme, port] = url.protocol === 'https:' ? (['https', 443] as const) : (['http', 80] as const);
    return upstreamFor(this.#env, scheme, { host, port: Number(url.port || port) });
  }
}

/** It is CommonJS, so the bundle gives it no export but the default. */
async function undici() {
  return (await import('undici')).default;
}

async function dispatcherOf(proxy: URL, { NODE_EXTRA_CA_CERTS }: Environment): Promise<Dispatcher> {
  const [{ ProxyAgent }, { rootCertificates }] = await Promise.all([undici(), import('node:tls')]);
  // Node reads this variable only as it starts, and an instance's `.env` may set it beside the proxy.
  const tls = NODE_EXTRA_CA_CERTS
    ? { ca: [...rootCertificates, readFileSync(NODE_EXTRA_CA_CERTS, 'utf8')] }
    : undefined;
  const socksLogin = { username: decode(proxy.username), password: decode(proxy.password) };
  return new ProxyAgent({
    // undici's SOCKS leaves every look-up to the proxy, which is what the "h" asks for.
    uri: proxy.href.replace(/^socks5h:/, 'socks5:'),
    token: loginHeader(proxy)['proxy-authorization'],
    // Many proxies allow a tunnel only to port 443, so plain HTTP is forwarded.
    proxyTunnel: false,
    requestTls: tls,
    proxyTls: proxy.protocol === 'https:' ? tls : undefined,
    ...socksLogin,
  });
}
