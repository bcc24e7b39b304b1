import type { AgentEvent } from '../agents/agent.ts';

/** Far beyond real work. The rest of a flood is still read, for its result, but fills no log. */
const MOST_LINES = 100_000;
const MOST_CHARACTERS = 8_000_000;
const ENOUGH: AgentEvent = { type: 'note', text: 'The agent has printed so much that the rest is not shown' };

const EVENT = { lines: 500, characters: 32_000 };

/** Passes on as much of an agent's events as a log should hold. */
export function withinBounds(show: (event: AgentEvent) => void): (event: AgentEvent) => void {
  let [lines, characters, isFull] = [0, 0, false];
  return (event) => {
    if (isFull) return;
    isFull = lines >= MOST_LINES || characters >= MOST_CHARACTERS;
    const kept = event.text.slice(0, EVENT.characters).split('\n', EVENT.lines);
    const text = kept.join('\n');
    lines += kept.length;
    characters += text.length;
    show(isFull ? ENOUGH : text === event.text ? event : { ...event, text: `${withoutLastWord(text)}…` });
  };
}

/** Half a secret is no longer recognised by the filter that comes after. */
function withoutLastWord(text: string): string {
  let end = text.length;
  while (end > 0 && end > text.length - 512 && /[!-~\ud800-\udfff]/.test(text.charAt(end - 1))) end--;
  return text.slice(0, end).replace(/[\ud800-\udbff]$/, '');
}
