import { plainText } from '../text/terminal-text.ts';
import { SECOND, shortDuration } from '../text/time.ts';
import { head } from '../text/words.ts';

const CLEAR_LINE = '\r\x1b[K';

/** On a terminal, shows what is going on and for how long, once the work has taken half a second. */
export async function withProgress<T>(label: string, work: () => Promise<T>): Promise<T> {
  const { stderr } = process;
  if (!stderr.isTTY) return work();
  const began = Date.now();
  let shown = false;
  const timer = setInterval(() => {
    shown = true;
    const line = `${plainText(label)}… ${shortDuration(Date.now() - began)}`;
    stderr.write(CLEAR_LINE + head(line, (stderr.columns || 80) - 1));
  }, SECOND / 2);
  try {
    return await work();
  } finally {
    clearInterval(timer);
    if (shown) stderr.write(CLEAR_LINE);
  }
}
