import { SECOND } from '../../text/time.ts';
import type { BodyEdit } from '../forge/forge.ts';
import { updated } from '../forge/issues.ts';
import type { Repository } from '../forge/repository.ts';
import { Issue, IssueEvent, isBot } from '../forge/shapes.ts';
import { pathOf } from '../forge/thread.ts';

/** An event and the update that it causes are stamped one after the other. */
const SLACK = 2 * SECOND;

/**
 * An edit of an issue's body leaves no trace in the API but the issue's time of update, which any event then overwrites.
 * So an update that no event explains may be the author's edit, and an outsider's event may be covering one.
 */
export async function possibleEdits(repo: Repository, number: number): Promise<BodyEdit[]> {
  const issue = await repo.client.get(`${repo.path}/issues/${number}`, Issue);
  const events = await repo.client.all(pathOf(repo, issue, 'events'), IssueEvent);
  const isExplained = events.some(({ created_at: at }) => Date.parse(at) + SLACK >= updated(issue));
  const edits: BodyEdit[] = isExplained ? [] : [{ at: issue.updated_at, user: issue.user }];
  for (const { actor: user, created_at: at } of events.toReversed()) {
    if (!isBot(user) && !(await repo.trust.has(user))) edits.push({ at, user });
  }
  return edits;
}
