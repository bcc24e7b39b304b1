import * as z from 'zod';
import { NO_ROUND, roundsOfLife } from '../../workflow/rounds.ts';
import { unless } from './failure.ts';
import type { Repository } from './repository.ts';
import { fingerprint, type IssueEvent, User } from './shapes.ts';
import type { Thread } from './thread.ts';

const LAST_EDIT = `query ($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) { lastEditedAt editor { login } } }
}`;
const LastEdit = z.object({
  repository: z.object({ issue: z.object({ lastEditedAt: z.string().nullable(), editor: User }) }),
});

/** A trusted person's label approves an outsider's issue as it then stood. If it is not approved, says through whom. */
export async function outsiderEdit(repo: Repository, thread: Thread): Promise<string | undefined> {
  const { issue, events, readAt } = thread;
  if (await repo.trust.has(issue.user, readAt)) return undefined;
  const life = roundsOfLife(thread.queueings, thread.entries).find((round) => round !== NO_ROUND) ?? NO_ROUND;
  const labelling = events.find(({ id }) => id === life);
  if (!issue.user || !labelling) return undefined;
  const author = issue.user.login;
  // An issue template labels in its author's name, and that approves nothing.
  if (labelling.actor?.login === author) return author;
  if (!(await repo.trust.has(labelling.actor, readAt))) return labelling.actor?.login ?? author;

  const later = events.slice(events.indexOf(labelling));
  if (later.some(({ event, actor }) => event === 'renamed' && actor?.login === author)) return author;

  const notes = repo.notes(issue.number);
  const text = fingerprint(issue.body);
  let approval = notes.data.approval?.life === life ? notes.data.approval : undefined;
  if (approval?.checked !== text) {
    const first = approval?.first ?? text;
    approval = { life, first, checked: text, edited: await wasEdited(repo, thread, labelling, first !== text) };
    notes.data.approval = approval;
    notes.changed();
  }
  return approval.edited ? author : undefined;
}

async function wasEdited(
  repo: Repository,
  thread: Thread,
  labelling: IssueEvent,
  seenToChange: boolean,
): Promise<boolean> {
  const [owner, name] = repo.name.split('/');
  const answer = await unless(
    [404],
    repo.client.graphql(LAST_EDIT, { owner, name, number: thread.issue.number }, LastEdit),
  );
  const { lastEditedAt, editor } = answer?.repository.issue ?? {};
  if (!lastEditedAt) return seenToChange;
  if (await repo.trust.has(editor)) return false;
  const [editedAt, labelledAt] = [Date.parse(lastEditedAt), Date.parse(labelling.created_at)];
  if (seenToChange || editedAt !== labelledAt) return seenToChange || editedAt > labelledAt;
  // Within one second the order is unknown. The edit counts as later, unless ccloop had already refused it.
  return !thread.entries.some(
    ({ cause, round, at }) => cause === 'refused' && round !== labelling.id && Date.parse(at) >= editedAt,
  );
}
