import { emitKeypressEvents, type Interface, type Key } from 'node:readline';

/** A key is the character that it types, or a name such as `Enter`, `Up` or `Ctrl-C`. */
export type Input = { key: string; typed: boolean } | { pasted: string };

const NAMES: Record<string, string> = {
  up: 'Up',
  down: 'Down',
  left: 'Left',
  right: 'Right',
  home: 'Home',
  end: 'End',
  pageup: 'PageUp',
  pagedown: 'PageDown',
  tab: 'Tab',
  return: 'Enter',
  enter: 'Ctrl-J',
  backspace: 'Backspace',
  delete: 'Delete',
};
const ESC = '\x1b';

export function readKeyboard(stdin: NodeJS.ReadStream, onInput: (input: Input) => void): void {
  // By default a lone Esc is held back for half a second, in case a sequence follows.
  emitKeypressEvents(stdin, { escapeCodeTimeout: 25 } as unknown as Interface);
  let pasted: string | undefined;
  stdin.on('keypress', (_: unknown, key: Key) => {
    if (key.name === 'paste-start') pasted = '';
    else if (pasted === undefined) for (const input of inputsOf(key)) onInput(input);
    else if (key.name !== 'paste-end') pasted += key.sequence;
    else {
      onInput({ pasted: pasted.replace(/\r\n?/g, '\n') });
      pasted = undefined;
    }
  });
}

/** Over a slow link, Esc and the next key come in one chunk and read as Alt. No binding uses Alt, so they are two. */
function inputsOf(key: Key): Input[] {
  const { sequence = '', name = '' } = key;
  const rest = sequence.slice(1);
  if (sequence.startsWith(ESC) && !/^[[O]./.test(rest)) {
    return [{ key: 'Esc', typed: false }, ...(rest ? inputsOf({ ...key, sequence: rest }) : [])];
  }
  if (/^\P{Cc}+$/u.test(sequence)) return [{ key: sequence, typed: true }];
  if (name === 'tab' && key.shift) return [{ key: 'Shift-Tab', typed: false }];
  const known = NAMES[name] ?? (key.ctrl ? `Ctrl-${name.toUpperCase()}` : undefined);
  return known ? [{ key: known, typed: false }] : [];
}
