type Append = (name: 'stream' | 'stderr', bytes: Buffer) => void;

const LINE_END = 0x0a;
const LONGEST_LINE = 4096;

/** Also puts the lines of stderr that match into the stream, between its own, so that a replay sees them in order. */
export function streamingStderr(pattern: RegExp, append: Append): Append {
  const decoder = new TextDecoder();
  let unfinished = '';
  let waiting = '';
  let isBetweenLines = true;
  return (name, bytes) => {
    append(name, bytes);
    if (name === 'stream') isBetweenLines = bytes.at(-1) === LINE_END;
    else {
      const text = unfinished + decoder.decode(bytes, { stream: true });
      const lines = text.split('\n').map((line) => line.slice(0, LONGEST_LINE));
      unfinished = lines.pop() ?? '';
      for (const line of lines) if (pattern.test(line)) waiting += `${line}\n`;
    }
    if (!waiting || !isBetweenLines) return;
    append('stream', Buffer.from(waiting));
    waiting = '';
  };
}
