import { createHash } from 'node:crypto';
import { readConfirmation } from '../reports/confirmation.ts';
import { type Intent, type Sentence, sentencesOf } from '../text/requests/requests.ts';
import type { History, TaskComment } from './history.ts';

/** A receipt names this many of a comment's requests one by one, and the rest together. */
const MOST_DIGESTS = 30;

const REWRITE =
  /\b(?:re-?bas(?:e|ed|ing)|(?:auto)?squash\w*|amend\w*|reword\w*|fixup|force[- ]push\w*|commit (?:message|history)|sign(?:ed)?[- ]?off)|\b(?:one|single|separate|two) commits?\b|变基|(?:压缩|合并|整理|拆分).{0,8}提交|提交(?:信息|说明|历史)/i;
const FORBIDS_NEXT = /\b(?:don['’]?t|not|never|no|without|instead of|rather than|avoid)\b|不要|不用|不必|别|无需|请勿/i;
const FORBIDS_LAST = /(?:n['’]t|\bnot) (?:needed|necessary|required|allowed|wanted)\b|\b(?:unnecessary|forbidden)\b/i;

const WHY_NO_RUN: Record<Exclude<Intent, 'request'>, string> = {
  note: 'it is a /note',
  command: 'it is a command to another bot',
  'for-others': 'it is addressed to someone else',
  approval: 'it approves or thanks, and asks for nothing',
};

/** The comments that call for another run. */
export function feedbackOf(history: History, fixFailingChecks: boolean): TaskComment[] {
  return history.comments.filter((comment) => {
    const { id, source, text } = comment;
    if (source === 'checks') return fixFailingChecks && !history.answered.includes(id);
    if (comment.byBot || newRequestsIn(comment, history).length === 0) return false;
    return source !== 'comment' || readConfirmation(text, history.proposal?.items ?? []) === undefined;
  });
}

/** Whether a request in this feedback can only be met by rewriting commits that are published. */
export function asksForRewrite(feedback: TaskComment[]): boolean {
  return feedback
    .filter(({ source }) => source !== 'checks' && source !== 'findings')
    .flatMap(({ text }) =>
      text
        .normalize('NFKC')
        .replace(/^\s*>.*/gm, '')
        .split(/[.!?;,。\n]|\bbut\b/),
    )
    .some((clause) => {
      const at = clause.search(REWRITE);
      return at >= 0 && !FORBIDS_NEXT.test(clause.slice(0, at)) && !FORBIDS_LAST.test(clause.slice(at));
    });
}

/**
 * What a run records as answered: each comment's id, and for those that people can edit a receipt, `ID#DIGEST.DIGEST`, with
 * a digest of each request in it. An edit then starts a run only if it brings a request that no receipt has.
 */
export function receiptsFor(history: History): string[] {
  return history.comments.flatMap((comment) => {
    const { id, source, byBot } = comment;
    if (byBot || source === 'checks' || source === 'findings') return id;
    const digests = newRequestsIn(comment, history);
    return digests.length > 0 || !history.answered.includes(id) ? [id, `${id}#${digests.join('.')}`] : id;
  });
}

/** The tracker's timeline, with a line for each comment that starts no run. */
export function timelineOf(history: History): History['timeline'] {
  const explained = history.comments.flatMap((comment) => {
    const reason = whyNoRun(comment, history);
    return reason ? { at: comment.at, text: `No run for the comment of ${comment.author}: ${reason}.` } : [];
  });
  return [...history.timeline, ...explained.filter(({ text }, at) => text !== explained[at - 1]?.text)].sort(
    (a, b) => Date.parse(a.at) - Date.parse(b.at),
  );
}

function whyNoRun(comment: TaskComment, history: History): string | undefined {
  if (comment.byBot) return 'a bot’s words are only context for the next run';
  const intents = sentencesIn(comment, history).map(({ intent }) => intent);
  const intent = intents.includes('request') ? 'request' : (intents.find((one) => one !== 'approval') ?? 'approval');
  return intent === 'request' ? undefined : WHY_NO_RUN[intent];
}

/** The digests of the requests that no run has seen. An id with no receipt answers its comment for good. */
function newRequestsIn(comment: TaskComment, history: History): string[] {
  const prefix = `${comment.id}#`;
  const receipts = history.answered.filter((entry) => entry.startsWith(prefix));
  if (receipts.length === 0 && history.answered.includes(comment.id)) return [];
  const seen = receipts.flatMap((receipt) => receipt.slice(prefix.length).split('.'));
  const requests = sentencesIn(comment, history).flatMap(({ words, intent }) => (intent === 'request' ? words : []));
  const rest = requests.splice(MOST_DIGESTS).join();
  return [...requests, ...(rest ? [rest] : [])].map(digestOf).filter((digest) => !seen.includes(digest));
}

function sentencesIn({ source, text, approves }: TaskComment, { ownNames }: History): Sentence[] {
  if (source === 'checks' || source === 'findings') return [{ words: text, intent: 'request' }];
  return sentencesOf(text, { ownNames, approves });
}

/** Ticking a box, or a change of layout, is no new request. */
function digestOf(words: string): string {
  const gist = words.replace(/\[x?\s?\]|[\s*_`~.,。]/g, '');
  return createHash('sha256').update(gist).digest('hex').slice(0, 6);
}

/** The suggested follow-up issues that a person has confirmed and that do not exist yet, numbered from 1. */
export function confirmedFollowUps(history: History): number[] {
  const { proposal } = history;
  if (!proposal) return [];
  const byReply = history.comments
    .filter((comment) => proposal.replies.includes(comment.id))
    .map((comment) => readConfirmation(comment.text, proposal.items))
    .flatMap((confirmation) => (typeof confirmation === 'object' ? confirmation.numbers : []));
  return uncreatedFollowUps(history).filter((number) => proposal.approved.includes(number) || byReply.includes(number));
}

/** The ids of the replies that ask for a follow-up issue which the report does not list, and have not been told so. */
export function unlistedRequests(history: History): string[] {
  const { replies = [], items = [] } = history.proposal ?? {};
  return history.comments
    .filter(({ id }) => replies.includes(id) && !history.answered.includes(id))
    .filter(({ text }) => readConfirmation(text, items) === 'unlisted')
    .map(({ id }) => id);
}

export function uncreatedFollowUps({ proposal }: History): number[] {
  return proposal?.items.map((_, index) => index + 1).filter((number) => !proposal.created.includes(number)) ?? [];
}
