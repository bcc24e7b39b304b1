// A pull request's title and body: ccloop keeps each current until a person edits it.
import * as z from 'zod';
import { blockValue, closeFence, renderBlock } from '../../text/blocks.ts';
import { fingerprint } from '../../text/fingerprint.ts';
import { head, paragraphs } from '../../text/words.ts';
import { LONGEST_TITLE } from '../../workflow/task.ts';
import type { Delivery } from '../tracker.ts';
import { BODY_LIMIT } from './posts.ts';
import { postOnPull } from './pull-comments.ts';
import type { Repository } from './repository.ts';
import { IssueEvent, isBot, Text, User } from './shapes.ts';
import { pathOf } from './thread.ts';

const PullText = z.object({ number: z.number(), title: z.string(), body: Text, user: User });
type PullText = z.infer<typeof PullText>;

/** Follows ccloop's text in the body. A person may share ccloop's login, so only fingerprints tell whose text it is. */
const Stamp = z.object({ title: z.string(), text: z.string(), length: z.number(), commit: z.string() });
type Stamp = z.infer<typeof Stamp>;
const STAMP = /\n\n<!-- ccloop:pull (\{.{1,300}?\}) -->/;

/** What stands before and after ccloop's text in a body. */
type Surroundings = [before: string, after: string];

export function newPullText(repo: Repository, issue: number, delivery: Delivery): { title: string; body: string } {
  const title = titleOf(repo, delivery);
  rememberTitle(repo, issue, title);
  return { title, body: bodyOf(repo, issue, delivery, ['', closing(issue)]) };
}

export async function updatePullText(
  repo: Repository,
  issue: number,
  number: number,
  delivery: Delivery,
): Promise<void> {
  const path = `${repo.path}/pulls/${number}`;
  const pull = await repo.client.get(path, PullText);
  const stamp = Stamp.safeParse(blockValue(STAMP.exec(pull.body)?.[1] ?? '')).data;
  const around = await surroundingsIn(repo, issue, pull, stamp);
  const title = (await isOwnTitle(repo, issue, pull, stamp)) ? titleOf(repo, delivery) : pull.title;
  const body = around ? bodyOf(repo, issue, delivery, around) : pull.body;
  // What is left out of the request cannot overwrite an edit of this moment.
  const changes = { ...(title !== pull.title && { title }), ...(body !== pull.body && { body }) };
  if (changes.title) rememberTitle(repo, issue, title);
  if (Object.keys(changes).length > 0) await repo.client.send({ method: 'PATCH', path, body: changes }, PullText);

  if (around || stamp?.commit === delivery.commit) return;
  const note = `A person has edited the description, so ccloop leaves it, and what it says of tests may be out of date. This describes commit ${delivery.commit}:`;
  await postOnPull(repo, issue, { pull: number }, delivery.commit, paragraphs(note, textOf(repo, issue, delivery)));
}

/** Nothing, if a person has edited the body, or if there is no telling. */
async function surroundingsIn(
  repo: Repository,
  issue: number,
  pull: PullText,
  stamp?: Stamp,
): Promise<Surroundings | undefined> {
  const around = stamp ? aroundStamped(pull.body, stamp) : aroundUnstamped(pull.body, issue);
  if (!around || (stamp && around.join('') === closing(issue))) return around;
  const byPeople = (await repo.forge.bodyEdits(repo, 'pullRequest', pull.number))?.filter(({ user }) => !isBot(user));
  // ccloop's own edits leave a stamp, and are listed under the login that opened the pull request.
  const isUntouched = stamp
    ? byPeople?.every(({ user }) => user?.login === pull.user?.login)
    : byPeople?.length === 0 && repo.trust.isSelf(pull.user);
  return isUntouched ? around : undefined;
}

function aroundStamped(body: string, { text, length }: Stamp): Surroundings | undefined {
  const [upToStamp = '', , after = ''] = body.split(STAMP);
  const start = upToStamp.length - length;
  return fingerprint(upToStamp.slice(start)) === text ? [upToStamp.slice(0, start), after] : undefined;
}

function aroundUnstamped(body: string, issue: number): Surroundings | undefined {
  const end = new RegExp(`^Closes #${issue}$`, 'm').exec(body);
  return end ? ['', `\n\n${body.slice(end.index)}`] : undefined;
}

async function isOwnTitle(repo: Repository, issue: number, pull: PullText, stamp?: Stamp): Promise<boolean> {
  const known = [stamp?.title, ...repo.notes(issue).data.pullTitles];
  if (known.includes(fingerprint(pull.title))) return true;
  if (stamp || !repo.trust.isSelf(pull.user)) return false;
  const events = await repo.client.all(pathOf(repo, pull, 'events'), IssueEvent);
  return !events.some(({ event }) => event === 'renamed');
}

/** For when a person's edit of the body has taken the stamp, or keeps it from being renewed. */
function rememberTitle(repo: Repository, issue: number, title: string): void {
  const notes = repo.notes(issue);
  notes.data.pullTitles = [...notes.data.pullTitles.slice(-1), fingerprint(title)];
  notes.changed();
  notes.save();
}

function bodyOf(repo: Repository, issue: number, delivery: Delivery, [before, after]: Surroundings): string {
  const text = textOf(repo, issue, delivery, Math.max(1, BODY_LIMIT - before.length - after.length));
  const title = fingerprint(titleOf(repo, delivery));
  const stamp: Stamp = { title, text: fingerprint(text), length: text.length, commit: delivery.commit };
  return `${before}${text}\n\n${renderBlock('pull', stamp)}${after}`;
}

function titleOf(repo: Repository, { title }: Delivery): string {
  return head(repo.filter(title).replace(/\s+/g, ' ').trim(), LONGEST_TITLE);
}

function textOf(repo: Repository, issue: number, { body }: Delivery, room = BODY_LIMIT): string {
  const text = repo
    .filter(body)
    .trim()
    .replace(new RegExp(`(?:^|\\n)Closes #${issue}$`), '');
  return closeFence(head(text, room)).trim();
}

function closing(issue: number): string {
  return `\n\nCloses #${issue}`;
}
