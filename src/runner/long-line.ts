/** Real lines are longer only for what is never shown, such as an image in a tool's result. */
const MOST_LINE_BYTES = 1024 * 1024;
const [QUOTE, BACKSLASH, BRACE, LETTER_U] = Buffer.from('"\\{u');

/**
 * Gathers one line in bounded memory. In a line of JSON each string may take half of the room that is left, so that the
 * event can still be read. Whatever is too long even so loses its end.
 */
export class LongLine {
  #bytes = Buffer.alloc(0);
  #length = 0;
  /** Within a string: how many more bytes it may have. */
  #room?: number;
  #isSkipping = false;
  /** Within an escape: how many of its bytes are to come, or -1 right after the backslash. */
  #escape = 0;

  get isEmpty(): boolean {
    return this.#length === 0;
  }

  add(bytes: Buffer): void {
    const wanted = Math.min(this.#length + bytes.length, MOST_LINE_BYTES);
    if (wanted > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], Math.min(2 * wanted, MOST_LINE_BYTES));
    if ((this.isEmpty ? bytes : this.#bytes)[0] !== BRACE) {
      this.#length += bytes.copy(this.#bytes, this.#length);
      return;
    }
    for (let at = 0; at < bytes.length && this.#length < MOST_LINE_BYTES; at++) {
      const byte = bytes[at] ?? 0;
      if (this.#keeps(byte)) this.#bytes[this.#length++] = byte;
    }
  }

  /** Gives the line, and begins the next. */
  take(): string {
    const line = this.#bytes.toString('utf8', 0, this.#length);
    const isCut = this.#length === MOST_LINE_BYTES;
    [this.#length, this.#room, this.#isSkipping, this.#escape] = [0, undefined, false, 0];
    return isCut ? `${line}…` : line;
  }

  #keeps(byte: number): boolean {
    if (this.#room === undefined) {
      if (byte === QUOTE) this.#room = (MOST_LINE_BYTES - this.#length) >> 1;
      return true;
    }
    if (this.#escape !== 0) {
      this.#escape = this.#escape > 0 ? this.#escape - 1 : byte === LETTER_U ? 4 : 0;
    } else if (byte === QUOTE) {
      [this.#room, this.#isSkipping] = [undefined, false];
      return true;
    } else {
      this.#isSkipping ||= mayCutBefore(byte, -this.#room);
      if (byte === BACKSLASH) this.#escape = -1;
    }
    this.#room--;
    return !this.#isSkipping;
  }
}

/** Between words if there are any, since half a secret is no longer recognised, and never inside a character. */
function mayCutBefore(byte: number, bytesOver: number): boolean {
  const isGap = byte === 0x20 || byte === BACKSLASH;
  return isGap ? bytesOver >= 0 : bytesOver >= 4096 && (byte & 0xc0) !== 0x80;
}
