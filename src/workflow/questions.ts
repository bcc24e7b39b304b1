// An agent's question, and the replies that answer it.

import { withLineFeeds } from '../text/fences.ts';
import { namesCcloop } from '../text/requests/addressees.ts';
import { sentencesOf } from '../text/requests/requests.ts';
import { head } from '../text/words.ts';
import { feedbackOf } from './feedback.ts';
import type { History, TaskComment } from './history.ts';
import { readLastMessage } from './last-message.ts';
import type { LocalState } from './local-state.ts';

const LONGEST_QUESTION = 12_000;
/** More than this after the tag, and the message does not end with a question. */
const LONGEST_AFTERWORD = 400;
const EXAMPLE = 'What you need to know, with the options that you see';

const FENCED = /^(`{3,}|~{3,}).*\n([\s\S]*?)\n\1[ \t]*$/gm;
const OPENING = /(?<!`)<question>/gi;
const CLOSING = /<\/question>(?!`)/i;

/** Begins the result that carries a question. */
export const ASKS = 'The agent asks: ';
export const QUESTION_FORMAT = `<question>${EXAMPLE}</question>`;

/** A result's summary for a row, which has few columns to show a question in. */
export function shortAsking(summary: string): string {
  return summary.startsWith(ASKS) ? `asks: ${summary.slice(ASKS.length)}` : summary;
}

/** The question that a last message ends with. One in a sample of code, or in a pull request's text, is only quoted. */
export function questionIn(finalText: string): string | undefined {
  const text = readLastMessage(withLineFeeds(finalText)).words;
  const samples = [...text.matchAll(FENCED)].filter(([, , code = '']) => !/^\s*<question>/i.test(code));
  const isQuoted = (at: number): boolean => samples.some((one) => at > one.index && at < one.index + one[0].length);
  const opening = [...text.matchAll(OPENING)].findLast(({ index }) => !isQuoted(index));
  if (!opening) return undefined;
  const [inside = '', afterword] = text.slice(opening.index + opening[0].length).split(CLOSING, 2);
  const beginsLine = opening.index === 0 || text[opening.index - 1] === '\n';
  const isEnding = afterword === undefined ? beginsLine : afterword.length <= LONGEST_AFTERWORD;
  const question = inside.trim();
  return isEnding && question && question !== EXAMPLE ? head(question, LONGEST_QUESTION) : undefined;
}

/**
 * Any words of a trusted person answer a question, "yes" included, unless they are a note or meant for someone else. A
 * request that came just too late for the run counts too, since it may settle the matter.
 */
export function answersIn(history: History, { question }: Pick<LocalState, 'question'>): TaskComment[] {
  const askedAt = Date.parse(history.askedAt ?? '');
  const unseen = { ...history, answered: [...history.answered, ...(question?.seen ?? [])] };
  const requests = question ? feedbackOf(unseen, false) : [];
  return history.comments.filter((comment) => {
    const { id, source, at, byBot, text } = comment;
    if (byBot || source === 'checks' || source === 'findings') return false;
    if (asksSomeoneElse(text, history)) return false;
    if (requests.includes(comment)) return true;
    if (unseen.answered.includes(id) || !(Date.parse(at) >= askedAt)) return false;
    const intents = sentencesOf(text, { ownNames: history.ownNames }).map(({ intent }) => intent);
    return intents.includes('request') || intents.every((intent) => intent === 'approval');
  });
}

/** People pass a question on: "@dba which one do we run?" */
function asksSomeoneElse(text: string, { ownNames = [] }: History): boolean {
  const plain = text.normalize('NFKC').trim().toLowerCase();
  return plain.startsWith('@') && plain.endsWith('?') && !namesCcloop(plain, ownNames);
}
