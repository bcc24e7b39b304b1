// Keys that show more of the selection, and change nothing.
import { TextField } from '../store/dialog.ts';
import { LogFeed } from '../store/log-feed.ts';
import { Scroll } from '../store/scroll.ts';
import { hasRun, isReport, subjectOf, urlOf } from '../store/selection.ts';
import type { Store } from '../store/store.ts';
import type { Binding } from './binding.ts';
import { ask } from './perform.ts';

export const LOOK_KEYS: Binding[] = [
  {
    keys: ['l'],
    scopes: ['Issues', 'Instances', 'Accounts', 'Backups', 'Runs'],
    help: "The selection's log",
    hint: 'log',
    disabled: (store) => needsSelection(store) ?? (subjectOf(store) ? undefined : 'No run holds this account.'),
    run: (store) => {
      const subject = subjectOf(store);
      if (subject) store.log = new LogFeed(subject.filter, subject.label);
      store.jumpTo('Logs');
    },
  },
  {
    keys: ['b'],
    scopes: ['Issues', 'Instances'],
    help: "The selection's backups",
    hint: (store) => (isUntouched(store) ? undefined : 'backups'),
    disabled: needsSelection,
    run: (store) => {
      const { label = '', filter = {} } = subjectOf(store) ?? {};
      store.backups.filter = '';
      store.backups.scope = {
        label,
        includes: ({ instance, task }) => instance === filter.instance && (filter.task ?? task) === task,
      };
      store.jumpTo('Backups');
    },
  },
  {
    keys: ['d'],
    scopes: ['Issues', 'Backups'],
    help: 'The diff, or the report',
    hint: (store) => {
      if (store.reader?.of === 'diff' || isUntouched(store)) return undefined;
      return store.showsTasks && isReport(store.tasks.selected) ? 'report' : 'diff';
    },
    disabled: needsSelection,
    run: (store) => read(store, 'diff'),
  },
  {
    keys: ['/'],
    scopes: ['Lists'],
    help: 'Filter by any words',
    hint: 'filter',
    disabled: ({ overview }) => (overview.supervisor ? undefined : 'There is nothing to filter yet.'),
    run: filter,
  },
  {
    keys: ['o'],
    scopes: ['Issues'],
    help: 'Open its pull request or page; over ssh, show the URL',
    hint: 'open',
    disabled: (store) => needsSelection(store) ?? (urlOf(store) ? undefined : "A board's task has no web page."),
    run: async (store) => {
      const url = urlOf(store) ?? '';
      if (await store.host.browse(url)) store.say(`Opened ${url}`, 'done');
      else store.say(url, 'kept');
    },
  },
  {
    keys: ['y'],
    scopes: ['Issues', 'Instances', 'Accounts', 'Backups', 'Runs'],
    help: 'Copy its URL, or else its id (OSC 52)',
    disabled: needsSelection,
    run: (store) => {
      const row = store.list?.selected;
      if (!row) return;
      const text = (store.showsTasks && urlOf(store)) || ('id' in row ? row.id : row.name);
      store.host.copy(text);
      store.say(`Copied ${text}`, 'done');
    },
  },
  {
    keys: ['Enter'],
    scopes: ['Lists'],
    help: 'Everything about the selection, on the whole screen',
    hint: ({ view }) => (view === 'Runs' ? 'prompt' : 'details'),
    disabled: needsSelection,
    run: (store) => read(store, 'details'),
  },
  {
    keys: [' '],
    shown: 'Space',
    scopes: ['Lists'],
    help: 'Mark rows, to act on several at once',
    disabled: (store) => (store.view === 'Runs' ? 'Runs have no actions to mark them for.' : needsSelection(store)),
    run: ({ list }) => list?.toggleMark(),
  },
];

export function read(store: Store, of: 'details' | 'diff' | 'help'): void {
  const open = store.reader;
  store.reader = open?.of === of ? open.under : { of, scroll: new Scroll(), under: of === 'help' ? open : undefined };
}

function isUntouched({ showsTasks, tasks }: Store): boolean {
  return showsTasks && !hasRun(tasks.selected);
}

function needsSelection({ list }: Store): string | undefined {
  return list?.selected ? undefined : 'Nothing is selected.';
}

function filter(store: Store): void {
  const { list } = store;
  if (!list) return;
  const before = list.filter;
  const words = new TextField('Words', { value: before });
  ask(store, {
    title: 'Filter',
    fields: [words],
    verb: 'keep',
    edited: () => {
      list.filter = words.value.trim();
    },
    cancelled: () => {
      list.filter = before;
    },
    submit: () => {
      store.dialog = undefined;
    },
  });
}
