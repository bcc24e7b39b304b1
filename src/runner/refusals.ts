import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { readEnd } from './output.ts';

const FILE = 'refused';
const MOST = 20;
const MOST_BYTES = 16 * 1024;

/** What the run's network refused: a sentence for each, which names the setting that opens it. */
export function refusedBy(dir: string): string[] {
  return readEnd(join(dir, FILE), MOST_BYTES).split('\n').filter(Boolean);
}

/** Records the first few different refusals. */
export function refusalRecorder(dir: string): (sentence: string) => void {
  const seen = new Set<string>();
  return (sentence) => {
    if (seen.size >= MOST || seen.has(sentence)) return;
    seen.add(sentence);
    try {
      appendFileSync(join(dir, FILE), `${sentence}\n`, { mode: 0o600 });
    } catch {
      // The program was told the same, and its run goes on.
    }
  };
}
