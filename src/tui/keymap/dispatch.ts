import type { Input } from '../screen/keyboard.ts';
import { isTooSmall } from '../screen/smallest.ts';
import type { Store } from '../store/store.ts';
import { type Binding, type KeyScope, YES_OR_NO } from './binding.ts';
import { isAsking, typeIn } from './entry-keys.ts';
import { KEYMAP, scopeOf } from './keymap.ts';

export function dispatch(store: Store, input: Input): void {
  if (store.message?.tone !== 'pending') store.message = undefined;
  if ('pasted' in input) {
    // Pasted text is never taken for commands.
    if (store.dialog?.kind === 'form') typeIn(store, input.pasted);
    else store.say('Nothing here takes text. Press n, c or / first, and then paste.');
    return;
  }
  const { key, typed } = input;
  // Nobody should confirm what they cannot see.
  if (isTooSmall(store.size) && key !== 'q' && key !== 'Ctrl-C') return;
  store.list?.stopSeeking();
  const binding = bindingsHere(store).find(({ keys }) => keys.includes(key));
  if (binding) {
    const reason = whyDisabled(store, binding);
    if (reason) store.say(reason);
    else binding.run(store, key);
  } else if (store.dialog?.kind === 'form') {
    if (typed) typeIn(store, key);
  } else {
    store.say(whyUnbound(store, key));
  }
}

/** In the order of the keymap, where the first binding of a key wins. */
export function bindingsHere(store: Store): Binding[] {
  const here = scopesOf(store);
  return KEYMAP.filter(({ scopes }) => scopes.some((scope) => here.includes(scope)));
}

export function whyDisabled(store: Store, binding: Binding): string | undefined {
  if (binding.acts && store.options.readOnly) return 'This console is read-only. Start it without --read-only to act.';
  if (binding.acts && !store.link.online) return 'Actions are off until the supervisor is back.';
  return binding.disabled?.(store);
}

function scopesOf({ dialog, reader, view }: Store): KeyScope[] {
  if (dialog) return [dialog.kind === 'form' ? 'Text entry' : 'Questions'];
  if (reader?.of === 'help') return ['Everywhere'];
  const own = scopeOf(view);
  return reader || view === 'Logs' ? [own, 'Everywhere'] : [own, 'Lists', 'Everywhere'];
}

function whyUnbound(store: Store, key: string): string {
  if (store.dialog) return isAsking(store) ? YES_OR_NO : 'Esc closes this.';
  const name = key === ' ' ? 'Space' : key;
  if (store.reader) return `${name} does nothing here. Esc goes back.`;
  const scopes = KEYMAP.filter(({ keys }) => keys.includes(key)).flatMap((binding) => binding.scopes);
  const elsewhere = [...new Set(scopes)].filter((scope) => scope !== 'Questions' && scope !== 'Text entry');
  if (elsewhere.length === 0) return `${name} does nothing. ? lists the keys.`;
  return `${name} works in ${elsewhere.join(', ')}, not in ${store.view}. ? lists the keys.`;
}
