import type { Method, Params, Result } from '../../supervisor/protocol.ts';
import { messageOf } from '../../text/errors.ts';
import type { SupervisorConnection } from './supervisor-connection.ts';

/** With neither field, it is on its way. */
export interface Answer<T> {
  value?: T;
  error?: string;
}

/** Holding a key down passes over many rows, and only the one that it stops on is worth a request. */
export const SETTLE_MS = 80;

/** The answer to one kind of question. A view reads it as it draws, and that is what asks the supervisor. */
export class Query<M extends Method> {
  readonly #link: SupervisorConnection;
  readonly #method: M;
  #answer: Answer<Result<M>> = {};
  #question = '';
  #version = '';
  #asking = false;

  constructor(link: SupervisorConnection, method: M) {
    this.#link = link;
    this.#method = method;
  }

  /** A new `version` asks again, and the old answer stands until the new one comes. */
  read(params: Params<M>, version: string | number = ''): Answer<Result<M>> {
    const question = JSON.stringify(params);
    if (question !== this.#question) {
      this.#question = question;
      this.#answer = {};
      this.#version = '';
      this.#asking = false;
    }
    const wanted = `${this.#link.epoch} ${version}`;
    if (wanted !== this.#version && !this.#asking && this.#link.online) {
      this.#version = wanted;
      this.#asking = true;
      setTimeout(() => this.#ask(params, question), SETTLE_MS).unref();
    }
    return this.#answer;
  }

  async #ask(params: Params<M>, question: string): Promise<void> {
    if (question !== this.#question) return;
    const answer = await this.#link.call(this.#method, params).then(
      (value) => ({ value }),
      (error: unknown) => ({ value: this.#answer.value, error: messageOf(error) }),
    );
    if (question !== this.#question) return;
    this.#answer = answer;
    this.#asking = false;
    this.#link.events.changed();
  }
}
