import { stretchesOf, withLineFeeds } from '../fences.ts';
import { addresseeOf, isCommand, isOnlyForThem, namesCcloop, withoutCopies } from './addressees.ts';
import { isApproval } from './approvals.ts';

/** What a sentence is to ccloop. In doubt it is a request: a needless run costs less than one that never starts. */
export type Intent = 'request' | 'note' | 'command' | 'for-others' | 'approval';

export interface Sentence {
  words: string;
  intent: Intent;
}

export interface Setting {
  /** The names under which people address ccloop. */
  ownNames?: string[];
  /** Whether the text is that of a review that approves. */
  approves?: boolean;
}

const NOTE = /^\/note(?![\w/-])/;
const QUOTATION = /^>(?!=)/;
const QUOTED_QUESTION = /^>.*\?$/;
const ASSENT = /\b(?:ok(?:ay)?|sgtm|good|great|fine|right|correct)\b|\+1|👍|好|行|可以|没问题/;
const SECONDING = /\+1|👍|:thumbsup:|good (?:catch|one)/;
const SENTENCE_END =
  /(?<=[。!])|(?<=[.?;]) |(?<=[?;])(?=\p{Script=Han})|(?=\b(?:meanwhile|in the meantime)\b|另外|顺便)/u;

/** Reads a comment in English or Chinese, sentence by sentence. A block of code counts as one. */
export function sentencesOf(text: string, setting: Setting = {}): Sentence[] {
  const said = withLineFeeds(text).normalize('NFKC').toLowerCase().replaceAll('’', "'").trim();
  if (NOTE.test(said)) return [{ words: said, intent: 'note' }];
  return stretchesOf(said).flatMap(({ lines, fence }): Sentence[] =>
    fence ? [{ words: lines.join('\n'), intent: 'request' }] : sentencesIn(lines, setting),
  );
}

function sentencesIn(lines: string[], { ownNames = [], approves = false }: Setting): Sentence[] {
  const sentences: Sentence[] = [];
  let addressee: ReturnType<typeof addresseeOf>;
  let assent: RegExp | undefined;

  const intentOf = (words: string): Intent => {
    // To agree with a quoted question or suggestion is to ask for it.
    if (assent?.test(words)) return 'request';
    const own = withoutCopies(words);
    if (namesCcloop(words, ownNames)) addressee = undefined;
    else {
      addressee = addresseeOf(own) ?? (isOnlyForThem(own) ? addressee : undefined);
      if (addressee || own === '') return addressee === 'bot' ? 'command' : 'for-others';
    }
    return isApproval(own, approves) ? 'approval' : 'request';
  };

  for (const line of lines.map((one) => one.trim())) {
    if (line === '') addressee = undefined;
    else if (QUOTATION.test(line)) assent = QUOTED_QUESTION.test(line) ? ASSENT : (assent ?? SECONDING);
    else if (isCommand(line)) sentences.push({ words: line, intent: 'command' });
    else {
      const parts = line.split(SENTENCE_END).map((part) => part.trim());
      for (const words of parts.filter(Boolean)) sentences.push({ words, intent: intentOf(words) });
    }
  }
  return sentences;
}
