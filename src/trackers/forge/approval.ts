import { fingerprint } from '../../text/fingerprint.ts';
import type { Repository } from './repository.ts';
import { NO_ROUND, roundsOfGeneration } from './rounds.ts';
import type { IssueEvent } from './shapes.ts';
import type { Thread } from './thread.ts';

/** A trusted person's label approves an outsider's issue as it then stood. If it is not approved, says through whom. */
export async function outsiderEdit(repo: Repository, thread: Thread): Promise<string | undefined> {
  const { issue, events, readAt } = thread;
  if (await repo.trust.has(issue.user, readAt)) return undefined;
  const generation =
    roundsOfGeneration(thread.queueings, thread.entries).find((round) => round !== NO_ROUND) ?? NO_ROUND;
  const labelling = events.find(({ id }) => id === generation);
  if (!issue.user || !labelling) return undefined;
  const author = issue.user.login;
  // An issue template labels in its author's name, and that approves nothing.
  if (labelling.actor?.login === author) return author;
  if (!(await repo.trust.has(labelling.actor, readAt))) return labelling.actor?.login ?? author;

  const later = events.slice(events.indexOf(labelling));
  if (later.some(({ event, actor }) => event === 'renamed' && actor?.login === author)) return author;

  const notes = repo.notes(issue.number);
  const text = fingerprint(issue.body);
  let approval = notes.data.approval?.life === generation ? notes.data.approval : undefined;
  if (approval?.checked !== text) {
    const first = approval?.first ?? text;
    approval = {
      life: generation,
      first,
      checked: text,
      edited: await wasEdited(repo, thread, labelling, first !== text),
    };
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
  const edits = (await repo.forge.bodyEdits(repo, 'issue', thread.issue.number)) ?? [];
  if (edits.length === 0) return seenToChange;
  // A trusted person's later edit, such as ticking a box, approves nothing.
  const trusted = await repo.trust.among(edits, thread.readAt);
  const edit = edits.find((one) => !trusted.includes(one));
  if (!edit) return false;
  if (seenToChange && edit === edits[0]) return true;
  const [editedAt, labelledAt] = [Date.parse(edit.at), Date.parse(labelling.created_at)];
  if (editedAt !== labelledAt) return editedAt > labelledAt;
  // Within one second the order is unknown. The edit counts as later, unless ccloop had already refused it.
  return !thread.entries.some(
    ({ cause, round, at }) => cause === 'refused' && round !== labelling.id && Date.parse(at) >= editedAt,
  );
}
