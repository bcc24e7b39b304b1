import { isApproval } from './approvals.ts';
import { anyOf, SIGN_OF_WORK } from './patterns.ts';

const MENTION = /(?<![\w`])@([a-z\d][\w/-]{0,80}(?:\[bot\])?)/g;
const OPENING_MENTIONS = /^(?:(?:hey|hi|hello|ping|请|麻烦),? ?)?(?:@[\w/[\]-]{1,80}(?:,? | and |、)?){1,10}/;
const CLOSING_MENTION = /(?:,|\b(?:think|thoughts|wdyt|ptal|look)\??) ?@[\w/-]{1,80} ?\??$/;
const COPY = /(?:^|[,( ])\/?(?:cc|fyi|抄送):?(?:,? ?@[\w/-]{1,80}){1,10}(?: fyi| for visibility)?\)?$/;

/** What people call the agent when they do not know its login. */
const OWN_NAMES = ['ccloop', 'claude', 'codex', 'agent', 'ai'];
const BOT =
  /bot\]?$|^(?:coderabbit|copilot|gemini|cursor|mergify|bors|sourcery|greptile|renovate|codecov|sonar|qodo|devin)/;
const CODE_WORD =
  /^(?:types\/|ts-|(?:param|returns?|throws|override|deprecated|test|todo|import|media|property|transactional|autowired|nullable|staticmethod)$)/;

/** After a mention, these make it the subject of the sentence: "@dev is right". */
const AS_SUBJECT = new RegExp(
  `^${anyOf(
    /'s|(?:is|was|has|had|does|did) (?!this|that|it|the|there|you)|(?!thanks|thoughts|this|pls|is |does |was |has |need )[a-z]+(?:ed|s) /,
    /(?:said|found|made|wrote|caught|left|and i)\b|(?:说|提|讲|指出|发现|建议|的|刚才|上面)/,
  )}`,
);
const SECOND_PERSON = /\b(?:you|your|yours)\b|[你您]/;
const ASKS_THEM = /^[,: ]*(?:please|pls|ptal|请|麻烦|帮|有空|能不能|能否)/;
/** What people say to each other about who looks at it, and when. */
const HANDOFF =
  /\b(?:fyi|ptal|wdyt|thoughts|opinions?|review|a look|heads up|ping|sign[- ]off|approval|no rush|urgent|deadline|blocks|blocking|ready|objections?)\b|^(?:please|pls)$|看一?[下看眼]|过一[下遍眼]|review|验收|审批|有空|不急|着急|知悉/;
const POLITE = /\b(?:please|pls|needs?)\b|请|麻烦|不急/g;
const CLOSING_NAME = /@[\w/-]{1,80} ?\??$/;
const CLAUSE_END = /[,;:—]| - |\bbut\b/;
/** To decide, or to agree with what somebody asked for, is to ask for it. */
const DECISION =
  /\b(?:let's|lets|we should|we need|go ahead|you(?:'re| are) right|agreed?|good (?:catch|point))\b|咱们|那就|就按|按你|说得对|同意你/;

const SLASH_COMMAND = new RegExp(
  `^[/!]${anyOf(
    /retest|test|ok-to-test|lgtm|approve|hold|unhold|(?:un)?assign|(?:un)?cc|(?:remove-)?(?:label|kind|area|priority|milestone)|triage|override/,
    /cherry-?pick|backport|azp|gemini|review|describe|improve|re-?(?:run|build|check|base)|run|build|deploy|preview|benchmark|merge|release-note/,
  )}(?:-[a-z-]+)?(?: [\\w@#./:=,"-]+){0,4}$`,
);
const BARE_COMMAND =
  /^(?:bors (?:r[+-]|merge|try|retry)|r\? @\S+|recheck|ok to test|(?:jenkins,? )?retest this(?: please)?|@(?:claude|codex) review)$/;
/** A route is written as a command is: "/test returns 404". */
const PROSE =
  / (?:is|are|was|has|does\w*|should|must|needs?|still|now|gives|returns|fails|crashes|hangs|broken?|missing|page|route|endpoint|folder|directory|file|not|too|please|onto|[45]\d\ds?)(?![\w-])/;

export function isCommand(line: string): boolean {
  return BARE_COMMAND.test(line) || (SLASH_COMMAND.test(line) && !PROSE.test(line));
}

export function namesCcloop(sentence: string, ownNames: string[]): boolean {
  const own = [...OWN_NAMES, ...ownNames.map((name) => name.toLowerCase().replace('[bot]', ''))];
  return mentionsIn(sentence).some((name) => own.includes(name.replace('[bot]', ''))) || sentence.includes('ccloop');
}

/** Whom a sentence turns to by name, if it is meant for them alone. */
export function addresseeOf(sentence: string): 'bot' | 'person' | undefined {
  const [opening] = OPENING_MENTIONS.exec(sentence) ?? [];
  if (!opening) return CLOSING_MENTION.test(sentence) && isOnlyForThem(sentence) ? 'person' : undefined;
  const [name = ''] = mentionsIn(opening);
  const rest = sentence.slice(opening.length);
  if (CODE_WORD.test(name) || AS_SUBJECT.test(rest)) return undefined;
  if (BOT.test(name)) return DECISION.test(rest) ? undefined : 'bot';
  const isAsked = /^(?:请|麻烦)/.test(opening) || ASKS_THEM.test(rest);
  return isOnlyForThem(isAsked ? rest.replace(/^[,: ]*[^,;]*/, '') : rest) ? 'person' : undefined;
}

/** Of words that are said to somebody else. A fault or a wish in a clause that is not put to them may be meant for ccloop. */
export function isOnlyForThem(words: string): boolean {
  const isTheirs = (clause: string): boolean =>
    SECOND_PERSON.test(clause) ||
    isApproval(clause, false) ||
    (HANDOFF.test(clause) && !SIGN_OF_WORK.test(clause.replace(POLITE, '')));
  const clauses = words.replace(CLOSING_NAME, '').split(CLAUSE_END);
  return !DECISION.test(words) && clauses.every((clause) => isTheirs(clause.trim()));
}

export function withoutCopies(sentence: string): string {
  return sentence.replace(COPY, '');
}

function mentionsIn(text: string): string[] {
  return [...text.matchAll(MENTION)].map(([, name = '']) => name);
}
