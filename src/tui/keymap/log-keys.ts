import { messageOf } from '../../text/errors.ts';
import { plainText } from '../../text/terminal-text.ts';
import { TextField } from '../store/dialog.ts';
import type { Store } from '../store/store.ts';
import type { Binding } from './binding.ts';
import { ask } from './perform.ts';

const scopes = ['Logs'] as const;

export const LOG_KEYS: Binding[] = [
  {
    keys: ['G', 'End'],
    scopes,
    help: 'Follow new lines again; scrolling up stops that',
    hint: ({ log }) => (log.following ? undefined : 'follow'),
    run: ({ log }) => log.move(Infinity),
  },
  {
    keys: ['/'],
    scopes,
    help: 'Search, from the bottom of the screen upwards',
    hint: 'search',
    run: (store) => {
      const text = new TextField('Find');
      ask(store, {
        title: 'Search the log',
        fields: [text],
        verb: 'find',
        submit: () => {
          store.dialog = undefined;
          store.log.searchFor(text.value);
          if (text.value) find(store, -1);
        },
      });
    },
  },
  {
    keys: ['n', 'N'],
    scopes,
    help: 'The match before, or the one after',
    hint: 'older match',
    disabled: ({ log }) => (log.search ? undefined : 'Search with / first.'),
    run: (store, key) => find(store, key === 'n' ? -1 : 1),
  },
  {
    keys: ['w'],
    scopes,
    help: 'Wrap long lines, or cut them',
    hint: ({ wrapsLog }) => (wrapsLog ? 'unwrap' : 'wrap'),
    run: (store) => {
      store.wrapsLog = !store.wrapsLog;
    },
  },
  {
    keys: ['v'],
    scopes,
    help: 'Open the log in $PAGER, or less',
    hint: 'pager',
    disabled: ({ log }) => (log.lines.length > 0 ? undefined : 'This log is empty.'),
    run: (store) => {
      const lines = store.log.lines.map(({ at, instance, task, text }) => {
        const ref = task ? ` ${store.overview.refOf(instance, task)}` : '';
        return plainText(`${new Date(at).toLocaleString('sv')} ${instance}${ref}  ${text}`);
      });
      store.host.page(`${lines.join('\n')}\n`).catch((error: unknown) => store.say(messageOf(error), 'failed'));
    },
  },
];

function find(store: Store, direction: 1 | -1): void {
  if (store.log.find(direction)) return;
  store.say(`No ${direction < 0 ? 'older' : 'newer'} line has "${store.log.search?.text}".`);
}
