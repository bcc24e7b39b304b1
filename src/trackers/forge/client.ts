import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { Proxies } from '../../http/proxies.ts';
import type { Environment } from '../../processes/spawn.ts';
import { messageOf } from '../../text/errors.ts';
import type { Budget, Budgets } from './budget.ts';
import { ForgeClock } from './clock.ts';
import { complaintIn, ForgeError, refusal } from './failure.ts';
import type { Api } from './forge.ts';
import type { Exchange } from './transport.ts';

const RETRY_PAUSES = [50, 200, 600];

export interface ClientOptions {
  apiUrl: string;
  token: string;
  budgets: Budgets;
  /** For its proxy variables. */
  env?: Environment;
}

export interface Reply<T> {
  data: T;
  etag?: string;
  /** The URL of the next page. */
  next?: string;
  /** The forge's own clock, in epoch milliseconds. */
  at: number;
}

interface Call {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  path: string;
  body?: object;
  headers?: Record<string, string>;
  /** Sending it twice would make two of something, so it is sent once, and counts toward the limit on new content. */
  creates?: boolean;
}

/** The forge's API for one token. Replies are whole and checked; only what is safe to repeat is repeated. */
export class ForgeClient {
  readonly api: Api;
  readonly apiUrl: string;
  readonly budget: Budget;
  readonly proxies: Proxies;
  readonly clock = new ForgeClock();
  readonly #token: string;

  constructor(api: Api, { apiUrl, token, budgets, env = {} }: ClientOptions) {
    this.api = api;
    this.apiUrl = apiUrl.replace(/\/$/, '');
    this.budget = budgets.of(api, apiUrl, token);
    this.proxies = new Proxies(env);
    this.#token = token;
  }

  async get<T>(path: string, schema: z.ZodType<T>, headers?: Call['headers']): Promise<T> {
    return (await this.send({ method: 'GET', path, headers }, schema)).data;
  }

  /** Nothing, if the resource still has this ETag. That answer costs no quota. */
  async getChanged<T>(path: string, schema: z.ZodType<T>, etag?: string): Promise<Reply<T> | undefined> {
    return this.#call({ method: 'GET', path, headers: etag ? { 'if-none-match': etag } : {} }, schema);
  }

  /** Each page in turn, for as long as the caller goes on. */
  async *pages<T>(path: string, item: z.ZodType<T>, headers?: Call['headers']): AsyncGenerator<T[]> {
    for (let next: string | undefined = path; next; ) {
      const reply: Reply<T[]> = await this.send({ method: 'GET', path: next, headers }, z.array(item));
      yield reply.data;
      next = reply.next;
    }
  }

  async all<T>(path: string, item: z.ZodType<T>, headers?: Call['headers']): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this.pages(path, item, headers)) items.push(...page);
    return items;
  }

  /** The path of a list, with the largest page that the forge gives. */
  paged(path: string): string {
    const { parameter, size } = this.api.page;
    return `${path}${path.includes('?') ? '&' : '?'}${parameter}=${size}`;
  }

  async send<T>(call: Call, schema: z.ZodType<T>): Promise<Reply<T>> {
    const reply = await this.#call(call, schema);
    if (!reply)
      throw new ForgeError(`${this.api.name} answered 304 to ${call.path}, which was not asked conditionally.`, 0);
    return reply;
  }

  async #call<T>(call: Call, schema: z.ZodType<T>): Promise<Reply<T> | undefined> {
    for (let tries = 0; ; tries++) {
      const outcome = await this.budget.spend(call.creates ?? false, () => this.#attempt(call, schema));
      if (!(outcome instanceof Error)) return outcome;
      const pause = RETRY_PAUSES[tries];
      if (pause === undefined || (outcome instanceof ForgeError && (call.creates || !outcome.doubtful))) throw outcome;
      await sleep(pause);
    }
  }

  async #attempt<T>(
    { method, path, body, headers }: Call,
    schema: z.ZodType<T>,
  ): Promise<Reply<T> | Error | undefined> {
    const url = new URL(path.startsWith('/') ? this.apiUrl + path : path);
    if (url.origin !== new URL(this.apiUrl).origin) {
      throw new Error(`${this.api.name} linked to ${url.origin}, which gets no token. Check ${this.api.settings.url}.`);
    }
    const request = `${method} ${url.pathname}`;
    const { exchange } = await import('./transport.ts');
    const access = { token: this.#token, proxies: this.proxies };
    const reply = await exchange(access, method, url.href, body, { ...this.api.headers, ...headers }).catch(
      (error: unknown) =>
        new ForgeError(`${this.api.name} did not answer ${request} at ${url.host} (${messageOf(error)}).`, 0),
    );
    if (reply instanceof Error) return reply;

    this.clock.observe(reply.headers.date);
    const complaint = reply.status >= 300 ? complaintIn(reply.data) : '';
    const limited = this.budget.observe(reply.status, reply.headers, complaint);
    if (reply.status === 304) return undefined;
    if (reply.status >= 300) return limited ?? refusal(this.api, request, reply.status, reply.headers, complaint);
    const { data, error } = schema.safeParse(this.api.translate ? this.api.translate(url, reply.data) : reply.data);
    if (error) {
      const fault = z.prettifyError(error).split('\n', 2).join('').replace(/\s+/g, ' ');
      return new ForgeError(`${this.api.name}'s answer to ${request} cannot be read (${fault}).`, 0);
    }
    return {
      data,
      etag: reply.headers.etag,
      next: this.api.nextPage ? this.api.nextPage(url, reply) : linkedPage(reply),
      at: Date.parse(reply.headers.date ?? '') || 0,
    };
  }
}

export function linkedPage({ headers }: Exchange): string | undefined {
  return /<([^<>]+)>;\s*rel="next"/.exec(headers.link ?? '')?.[1];
}
