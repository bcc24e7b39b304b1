import { planLines, resultLines } from '../../overview/merge-text.ts';
import type { TaskRow } from '../../overview/rows.ts';
import { messageOf } from '../../text/errors.ts';
import { counted } from '../../text/words.ts';
import type { MergePlan } from '../../workflow/merge-plan.ts';
import type { Listing } from '../store/dialog.ts';
import { keyOf, nameOf } from '../store/overview.ts';
import { Scroll } from '../store/scroll.ts';
import type { Store } from '../store/store.ts';
import type { Binding } from './binding.ts';
import { listed } from './perform.ts';

const MERGING = 'Merging';

export const MERGE_KEYS: Binding[] = [
  {
    keys: ['m'],
    scopes: ['Issues'],
    help: 'Merge the selection or the marked rows, with what they build on. It shows the plan first',
    acts: true,
    hint: ({ tasks }) => {
      if (!tasks.targets.some(({ group }) => group === 'ready')) return undefined;
      return tasks.marked.length > 0 ? 'merge marked' : 'merge';
    },
    disabled: (store) => {
      const [first, second] = store.tasks.targets;
      if (!first) return 'No issue is selected.';
      if (store.tasks.targets.some(hasWorkToMerge)) return whyNotNow(store);
      if (second) return 'None of those marked has commits in review.';
      return `${nameOf(first)} ${first.delivery?.merged ? 'is merged already' : 'has no commits in review'}.`;
    },
    run: (store) => {
      const { targets } = store.tasks;
      const chosen = targets.filter(hasWorkToMerge);
      const requests = instancesOf(chosen).map((instance) => ({
        instance,
        tasks: chosen.filter((task) => task.instance === instance).map(({ id }) => id),
      }));
      void propose(
        store,
        requests,
        targets.filter((task) => !hasWorkToMerge(task)),
      );
    },
  },
  {
    keys: ['M'],
    scopes: ['Issues'],
    help: 'Merge all that is ready, in every instance. It shows the plan first',
    acts: true,
    hint: ({ reader }) => (reader ? undefined : 'merge all'),
    disabled: (store) =>
      store.overview.digest.groups.ready.length > 0 ? whyNotNow(store) : 'Nothing is ready to merge.',
    run: (store) => {
      const instances = instancesOf(store.overview.digest.tasks.filter(hasWorkToMerge));
      void propose(
        store,
        instances.map((instance) => ({ instance })),
      );
    },
  },
];

/** On a board, merging also accepts a task whose commits are in the base already. */
function hasWorkToMerge({ state, delivery, actions }: TaskRow): boolean {
  return state === 'review' && delivery !== undefined && (!delivery.merged || actions.includes('accept'));
}

function instancesOf(tasks: TaskRow[]): string[] {
  return [...new Set(tasks.map(({ instance }) => instance))].sort();
}

function whyNotNow({ pending }: Store): string | undefined {
  return [...pending.values()].includes(MERGING) ? 'A merge is still under way.' : undefined;
}

/** A trial merge can take minutes. The dialog opens at once, so that its question never lands among other keys. */
async function propose(
  store: Store,
  requests: { instance: string; tasks?: string[] }[],
  skipped: TaskRow[] = [],
): Promise<void> {
  const waiting = [
    `Making the trial merge of ${listed(requests.map(({ instance }) => instance))}…`,
    '  Nothing is merged until you agree to the plan.',
  ];
  const dialog: Listing = { kind: 'listing', title: 'Merge', lines: waiting, scroll: new Scroll() };
  store.dialog = dialog;
  const answers = await Promise.all(
    requests.map((request) =>
      store.link
        .call('planMerge', request)
        .catch((error: unknown) => `${request.instance} is left out: ${messageOf(error)}`),
    ),
  );
  if (store.dialog !== dialog) return;
  const plans = answers.filter((answer) => typeof answer !== 'string');
  const problems = answers.filter((answer) => typeof answer === 'string');
  if (skipped.length > 0) problems.push(`Left out, with no commits in review: ${listed(skipped.map(nameOf))}`);
  const agreed = plans.filter(({ steps }) => steps.length > 0);
  const count = agreed.flatMap(({ steps }) => steps).length;
  const leftOut = plans.flatMap((plan) => plan.leftOut).length + skipped.length;
  dialog.lines = [...problems, ...plans.flatMap(planLines)];
  dialog.title =
    count > 0
      ? `Merge ${counted(count, 'task')}${leftOut > 0 ? `, and leave out ${leftOut}` : ''}?`
      : 'Nothing can be merged';
  if (count > 0) dialog.yes = () => void carryOut(store, agreed);
  if (store.message?.tone === 'hint') store.message = undefined;
  store.host.changed();
}

/** Every plan is sent at once, so that quitting the console leaves none of them undone. */
async function carryOut(store: Store, plans: MergePlan[]): Promise<void> {
  store.tasks.clearMarks();
  store.say(`${MERGING} in ${listed(plans.map(({ instance }) => instance))}…`, 'pending');
  const outcomes = await Promise.all(plans.map((plan) => mergeIn(store, plan)));
  const merged = outcomes.reduce((sum, outcome) => sum + outcome.merged, 0);
  const planned = plans.flatMap(({ steps }) => steps).length;
  if (merged === planned) return store.say(`Merged ${counted(merged, 'task')}.`, 'done');
  const title = `Merged ${merged} of ${counted(planned, 'task')}`;
  const lines = outcomes.flatMap((outcome) => outcome.lines);
  // Whatever is being typed or answered keeps the screen.
  if (store.dialog) return store.say(`${title}. ${lines.map((line) => line.trim()).join(' ')}`, 'kept');
  store.dialog = { kind: 'listing', title, lines, scroll: new Scroll() };
  store.say(`${title}.`, 'kept');
}

async function mergeIn({ link, pending, host }: Store, plan: MergePlan): Promise<{ merged: number; lines: string[] }> {
  const rows = plan.steps.map(({ id }) => keyOf({ instance: plan.instance, id }));
  for (const row of rows) pending.set(row, MERGING);
  try {
    const result = await link.call('merge', plan);
    return { merged: result.merged.length, lines: resultLines(result) };
  } catch (error) {
    return {
      merged: 0,
      lines: [`${plan.instance}: ${messageOf(error)}`, '  Some of it may be merged. It is safe to merge again.'],
    };
  } finally {
    for (const row of rows) pending.delete(row);
    host.changed();
  }
}
