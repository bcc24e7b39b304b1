import type { LogLine } from '../../overview/rows.ts';
import type { LogFilter, Notification } from '../../supervisor/protocol.ts';
import { messageOf } from '../../text/errors.ts';
import { counted } from '../../text/words.ts';
import { SETTLE_MS } from './query.ts';
import type { Movable } from './scroll.ts';
import type { SupervisorConnection } from './supervisor-connection.ts';

type Batch = Notification<'log'>;

/** One log: its recent past, its new lines, and the reader's position in it. */
export class LogFeed implements Movable {
  readonly filter: LogFilter;
  readonly label: string;
  readonly past: number;
  page = 10;
  search: { text: string; pattern: RegExp } | undefined;
  loaded = false;
  error: string | undefined;
  /** Lines that came since the reader scrolled up. */
  unseen = 0;
  #live: LogLine[] = [];
  /** A copy, so that no flood can push the lines being read out of the buffer. */
  #held: { lines: LogLine[]; end: number; match?: number } | undefined;

  constructor(filter: LogFilter, label: string, past = 2000) {
    this.filter = filter;
    this.label = label;
    this.past = past;
  }

  get following(): boolean {
    return !this.#held;
  }

  get lines(): readonly LogLine[] {
    return this.#held?.lines ?? this.#live;
  }

  /** One past the line at the bottom of the pane. */
  get end(): number {
    return this.#held?.end ?? this.#live.length;
  }

  move(step: number): void {
    if (this.#held && this.end + step > this.lines.length) {
      // Reading on past the copy leads into the lines that came since, while those are still there.
      const end = this.#live.findLastIndex((line) => line === this.lines[this.end - 1]) + 1;
      this.#held = end > 0 ? { lines: [...this.#live], end } : undefined;
      this.unseen = 0;
    }
    const { length } = this.lines;
    const end = Math.max(this.end + step, Math.min(this.page, length));
    if (end >= length && (this.following || (step > 0 && this.unseen === 0))) this.#held = undefined;
    else this.#freezeAt(end);
  }

  /** Brings the next match in that direction into the middle of the pane. */
  find(direction: 1 | -1): boolean {
    const { lines, search } = this;
    const from = this.#held?.match ?? (direction < 0 ? this.end : this.end - 1);
    for (let index = from + direction; index >= 0 && index < lines.length; index += direction) {
      if (!search?.pattern.test(lines[index]?.text ?? '')) continue;
      this.#freezeAt(Math.min(lines.length, Math.max(this.page, index + 1 + Math.floor(this.page / 2))), index);
      return true;
    }
    return false;
  }

  searchFor(text: string): void {
    const pattern = new RegExp(`(${text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')})`, 'i');
    this.search = text ? { text, pattern } : undefined;
    if (this.#held) this.#held.match = undefined;
  }

  append({ lines, dropped }: Omit<Batch, 'stream'>): void {
    const [first] = lines;
    const text = `${counted(dropped, 'line')} skipped here: they came faster than the console could read`;
    if (dropped > 0 && first) this.#live.push({ ...first, kind: 'warn', text });
    for (const line of lines) this.#live.push(line);
    this.unseen += lines.length;
    if (this.#live.length > 2 * this.past) this.#live = this.#live.slice(-this.past);
  }

  /** After a gap, the past that the supervisor sends overlaps what is here already. */
  catchUp(past: LogLine[]): void {
    const last = this.#live.at(-1);
    const overlap = past.findLastIndex(({ at, text }) => at === last?.at && text === last.text);
    const lines = overlap >= 0 ? past.slice(overlap + 1) : past.filter(({ at }) => at >= (last?.at ?? ''));
    this.append({ lines, dropped: 0 });
    this.loaded = true;
    this.error = undefined;
  }

  #freezeAt(end: number, match?: number): void {
    if (!this.#held) this.unseen = 0;
    this.#held = { lines: this.#held?.lines ?? [...this.#live], end, match };
  }
}

/** A connection carries one log stream. This gives it to the feed that is on the screen. */
export class LogStream {
  readonly #link: SupervisorConnection;
  #feed: LogFeed | undefined;
  #epoch = 0;
  #timer: NodeJS.Timeout | undefined;
  #stream: number | undefined;

  constructor(link: SupervisorConnection) {
    this.#link = link;
  }

  show(feed: LogFeed): void {
    if (!this.#link.online || (feed === this.#feed && this.#epoch === this.#link.epoch)) return;
    this.#feed = feed;
    this.#epoch = this.#link.epoch;
    this.#stream = undefined;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#follow(feed), SETTLE_MS).unref();
  }

  receive(batch: Batch): void {
    if (batch.stream === this.#stream) this.#feed?.append(batch);
  }

  async #follow(feed: LogFeed): Promise<void> {
    try {
      const { stream, lines } = await this.#link.call('followLog', { ...feed.filter, past: feed.past });
      if (feed !== this.#feed) return;
      feed.catchUp(lines);
      this.#stream = stream;
    } catch (error) {
      feed.error = messageOf(error);
    }
    this.#link.events.changed();
  }
}
