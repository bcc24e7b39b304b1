// `ai-model:` and `ai-effort:` spend money, and an issue template or a person who only triages can add a label too.
import type { Task } from '../../workflow/task.ts';
import { LONGEST_LAG, updated } from './issues.ts';
import { choiceIn, sameLabel } from './labels.ts';
import type { Repository } from './repository.ts';
import type { Issue } from './shapes.ts';
import { type Thread, threadOf } from './thread.ts';

const PARTS = ['model', 'effort'] as const;

export function choiceLabelsOf({ labels }: Issue): string[] {
  return labels.filter((label) => PARTS.some((part) => choiceIn(label, part) !== undefined));
}

/** What the labels of trusted people ask for. Of two of a kind, the later one counts. */
export async function trustedChoice(
  repo: Repository,
  issue: Issue,
): Promise<Pick<Task, 'model' | 'effort' | 'barred'>> {
  const labels = choiceLabelsOf(issue);
  const additionsIn = ({ events }: Thread) =>
    labels.map((name) => events.findLast(({ event, label }) => event === 'labeled' && label && sameLabel(label, name)));
  const lags = (thread: Thread) => additionsIn(thread).includes(undefined) && Date.now() - updated(issue) < LONGEST_LAG;
  let thread = await threadOf(repo, issue);
  if (lags(thread)) thread = await threadOf(repo, issue, { events: 'now' });
  if (lags(thread) && thread.state === 'todo')
    return { barred: `waits until ${repo.forge.api.name} shows who added ${labels.join(' and ')}` };

  const additions = additionsIn(thread);
  const choice: Pick<Task, 'model' | 'effort'> = {};
  for (const { actor, label } of thread.events.filter((event) => additions.includes(event))) {
    if (!(await repo.trust.has(actor, thread.readAt))) continue;
    for (const part of PARTS) choice[part] = choiceIn(label ?? '', part) ?? choice[part];
  }
  return choice;
}
