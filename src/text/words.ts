export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** With one full stop at its end, for text that may end in another program's sentence. */
export function sentence(text: string): string {
  return text.replace(/(?<![.!?。…])$/, '.');
}

/** With a tilde if any of it is an estimate. */
export function dollars(amount: number, estimatedPart = 0): string {
  return `${estimatedPart > 0 ? '~' : ''}$${amount.toFixed(2)}`;
}

/** The start of the text, cut between characters and marked where it was cut. */
export function head(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

/** The end of the text, where a command's output says what went wrong. */
export function tail(text: string, length: number): string {
  return text.length <= length ? text : `…${text.slice(1 - length).replace(/^[\udc00-\udfff]/, '')}`;
}

/** A Markdown code block that no text inside it can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

export function folded(title: string, markdown: string): string {
  return `<details><summary>${title}</summary>\n\n${markdown}\n\n</details>`;
}

export function paragraphs(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
