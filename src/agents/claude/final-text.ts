/** How much of a message's length a later one with the same first line needs, to be a new version of it. */
const REWRITE_LENGTH = 0.8;

/**
 * A Stop hook or a background task makes Claude Code go on after what it meant as its last message. Its result then
 * holds only the later words, so the final text is all these messages, less those that it went on to write again.
 */
export function finalText(messages: string[]): string {
  const texts = messages.filter((text) => text.trim());
  return texts
    .filter((text, at) => !texts.slice(at + 1).some((later) => rewrites(later.trim(), text.trim())))
    .join('\n\n');
}

function rewrites(later: string, earlier: string): boolean {
  const firstLine = (text: string) => text.split('\n', 1)[0];
  return (
    later.includes(earlier) ||
    (firstLine(later) === firstLine(earlier) && later.length >= REWRITE_LENGTH * earlier.length)
  );
}
