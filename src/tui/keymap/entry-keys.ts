import { type Field, type Form, LONGEST_ENTRY, TextField } from '../store/dialog.ts';
import type { Store } from '../store/store.ts';
import type { Binding } from './binding.ts';
import { directionOf } from './move-keys.ts';

const scopes = ['Text entry'] as const;
const ERASES = { Backspace: 'previous', Delete: 'next', 'Ctrl-W': 'word', 'Ctrl-U': 'all' } as const;

export function isAsking({ dialog }: Store): boolean {
  return dialog?.kind !== 'form' && dialog?.yes !== undefined;
}

export const ENTRY_KEYS: Binding[] = [
  {
    keys: ['y', 'Y'],
    shown: 'y',
    scopes: ['Questions'],
    help: 'Go ahead. Enter never does',
    hint: 'yes',
    acts: true,
    disabled: (store) => (isAsking(store) ? undefined : 'There is nothing here to agree to. Esc closes it.'),
    run: (store) => {
      const { dialog } = store;
      store.dialog = undefined;
      if (dialog?.kind !== 'form') dialog?.yes?.();
    },
  },
  {
    keys: ['n', 'N', 'Enter', 'Esc', 'q'],
    shown: 'n Enter Esc',
    scopes: ['Questions'],
    help: 'Leave it',
    hint: (store) => (isAsking(store) ? 'no' : 'close'),
    run: (store) => {
      if (isAsking(store)) store.say('Nothing was done.');
      store.dialog = undefined;
    },
  },
  {
    keys: ['Enter'],
    scopes,
    help: 'Send it',
    hint: (store) => formOf(store)?.verb,
    disabled: (store) => (formOf(store)?.busy ? 'It is on its way.' : undefined),
    run: (store) => formOf(store)?.submit(),
  },
  {
    keys: ['Tab', 'Shift-Tab', 'Down', 'Up'],
    shown: 'Tab Down Up',
    scopes,
    help: 'The next field, or the one before',
    hint: (store) => (formOf(store)?.fields[1] ? 'next field' : undefined),
    run: (store, key) => {
      const form = formOf(store);
      if (form) form.focus = (form.focus + directionOf(key) + form.fields.length) % form.fields.length;
    },
  },
  {
    keys: ['Left', 'Right'],
    scopes,
    help: 'Move in the text, or choose',
    run: (store, key) => fieldOf(store)?.move(directionOf(key)),
  },
  {
    keys: ['Home', 'End', 'Ctrl-A', 'Ctrl-E'],
    shown: 'Home End',
    scopes,
    help: 'To the start and to the end',
    run: (store, key) => textOf(store)?.move(key === 'Home' || key === 'Ctrl-A' ? -Infinity : Infinity),
  },
  {
    keys: ['Ctrl-J'],
    scopes,
    help: 'A new line, in a body or a reply',
    hint: (store) => (textOf(store)?.multiline ? 'new line' : undefined),
    run: (store) => typeIn(store, '\n'),
  },
  erasing(['Backspace', 'Delete'], 'Erase a character'),
  erasing(['Ctrl-W', 'Ctrl-U'], 'Erase a word, or the whole field'),
  {
    keys: ['Esc'],
    scopes,
    help: 'Cancel',
    hint: 'cancel',
    run: (store) => {
      formOf(store)?.cancelled?.();
      store.dialog = undefined;
    },
  },
  { keys: ['Ctrl-C'], scopes: ['Questions', 'Text entry'], help: 'Quit', run: ({ host }) => host.quit() },
];

export function typeIn(store: Store, text: string): void {
  const field = textOf(store);
  if (formOf(store)?.busy) store.say('It is on its way.', 'pending');
  else if (!field) store.say('Choose with Left and Right.');
  else if (field.insert(text)) formOf(store)?.edited?.();
  else
    store.say(`That was left out: a field holds ${LONGEST_ENTRY.toLocaleString('en')} characters at most.`, 'failed');
}

function erasing(keys: (keyof typeof ERASES)[], help: string): Binding {
  const run = (store: Store, pressed: string) => {
    for (const key of keys) if (key === pressed) textOf(store)?.erase(ERASES[key]);
    formOf(store)?.edited?.();
  };
  return { keys, scopes, help, run };
}

function formOf({ dialog }: Store): Form | undefined {
  return dialog?.kind === 'form' ? dialog : undefined;
}

function fieldOf(store: Store): Field | undefined {
  const form = formOf(store);
  return form?.fields[form.focus];
}

function textOf(store: Store): TextField | undefined {
  const field = fieldOf(store);
  return field instanceof TextField ? field : undefined;
}
