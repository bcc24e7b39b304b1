import { setTimeout as sleep } from 'node:timers/promises';
import { closeFence } from '../../text/blocks.ts';
import { Refusal } from '../../text/errors.ts';
import { splitOffTypedBlocks } from '../../text/find-typed-blocks.ts';
import { fingerprint } from '../../text/fingerprint.ts';
import { head } from '../../text/words.ts';
import { LONGEST_TITLE } from '../../workflow/task.ts';
import type { NewTask } from '../tracker.ts';
import { isTask } from './issues.ts';
import { choiceLabel, kindLabel, priorityLabel, stateLabel, statesOf } from './labels.ts';
import { BODY_LIMIT, keyIn, markedPost, workKeyIn } from './posts.ts';
import type { Repository } from './repository.ts';
import { Issue } from './shapes.ts';
import { inDoubt } from './writes.ts';

/** How far back an earlier try is looked for. */
const MOST_PAGES = 3;
const LONGEST_LABEL = 50;

export async function createIssue(repo: Repository, task: NewTask): Promise<Issue> {
  const { key, body } = markedPost('created', task.op, bodyOf(task, repo.filter), task.key && workKeyOf(task.key));
  const notes = repo.notes('new');
  let issue = await earlierTry(repo, key);
  const unsureFor = (notes.data.doubts[key] ?? 0) + repo.lagMs - Date.now();
  if (!issue && unsureFor > 0) issue = await sleep(unsureFor).then(() => earlierTry(repo, key));
  if (issue) return issue;

  const title = head(repo.filter(task.title).replace(/\s+/g, ' ').trim(), LONGEST_TITLE);
  const labels = await repo.forge.labels.toAdd(repo, labelsOf(task));
  const call = { method: 'POST', path: `${repo.path}/issues`, body: { title, body, labels }, creates: true } as const;
  const { data: created, at } = await inDoubt(notes, key, () => repo.client.send(call, Issue));
  repo.trust.learnSelf(created.user);
  repo.issues.wrote(created, at);
  if (statesOf(created.labels).length > 0) return created;
  throw new Error(
    `${repo.forge.api.name} created #${created.number} but dropped its labels. Give the token's user write access, and add ai-todo to it.`,
  );
}

export async function unfinishedUnder(repo: Repository, key: string): Promise<Issue | undefined> {
  const workKey = workKeyOf(key);
  const keyed = (await repo.issues.list()).filter(({ body }) => workKeyIn(body) === workKey);
  for (const { number } of await repo.trust.among(keyed)) {
    // The list may not show yet that it was closed.
    const issue = await repo.issues.read(number);
    if (issue && isTask(issue)) return issue;
  }
  return undefined;
}

/** Only a fingerprint is posted, so a key can hold anything. */
function workKeyOf(key: string): string {
  return fingerprint(key.normalize('NFKC').toLowerCase());
}

function labelsOf({ kind, priority = 'normal', model, effort }: NewTask): string[] {
  const labels = [
    stateLabel('todo'),
    kindLabel(kind),
    priority !== 'normal' && priorityLabel(priority),
    model && choiceLabel('model', model),
    effort && choiceLabel('effort', effort),
  ].flatMap((label) => label || []);
  const long = labels.find((label) => label.length > LONGEST_LABEL);
  if (long)
    throw new Refusal(
      `A label holds ${LONGEST_LABEL} characters at most, and ${long} is longer. Use an alias of the model.`,
    );
  return labels;
}

async function earlierTry(repo: Repository, key: string): Promise<Issue | undefined> {
  const among = async (issues: Issue[]) =>
    (await repo.trust.among(issues.filter(({ body }) => keyIn(body) === key)))[0];
  const known = await among(repo.issues.tasks());
  if (known) return known;
  let pages = 0;
  for await (const page of repo.client.pages(
    repo.client.paged(`${repo.path}/issues?state=all&sort=created&direction=desc`),
    Issue,
  )) {
    const found = await among(page);
    if (found || ++pages === MOST_PAGES) return found;
  }
  return undefined;
}

function bodyOf({ body }: NewTask, filter: (text: string) => string): string {
  // The outbound filter would defuse the blocks that the task's author wrote.
  const { rest, blocks } = splitOffTypedBlocks(body);
  const comments = blocks.map((inside) => `<!-- ${filter(inside)} -->`);
  const text = [closeFence(filter(rest.trim())), ...comments].join('\n\n').trim();
  if (text.length > BODY_LIMIT) throw new Refusal(`An issue holds ${BODY_LIMIT} characters at most. Shorten the body.`);
  return text;
}
