import { AGENT_TASK_KINDS, TASK_KINDS, type TaskKind } from '../workflow/task-kinds.ts';

export interface Clause {
  negated: boolean;
  /** It says "follow-ups" in so many words. */
  namesFollowUps: boolean;
  /** It says so, or speaks of creating. A bare "not 2" does neither. */
  aboutFollowUps: boolean;
  all: boolean;
  except: boolean;
  numbers: number[];
  kinds: TaskKind[];
}

/** The whole vocabulary. The first row that fits takes the next word. */
const WORDS = [
  // "Create 2 issues" and "all 3" give a count, not a choice.
  ['unclear', /\d+ *(?:个|条|issues|follow)|all +\d|~~/],
  ['followUps', /后续的? *(?:issues?|任务|事项|工单)?|follow[- ]?ups?(?: (?:issues?|tasks?))?\b/],
  ['except', /除了?|[以之]外|(?:except(?: for)?|but(?: not)?|apart from)\b/],
  [
    'not',
    /不(?:需要|要|用|必)?|别|勿|无需|没必要|(?:do not|don'?t|no need(?: to| for)?|not|none|no|never|skip|hold off(?: on)?)\b/,
  ],
  ['create', /创建|新建|create\b/],
  ['open', /确认|建|开|(?:open|file|confirm)\b/],
  ['all', /全部|所有|全都|都|全|(?:all|everything)\b/],
  ...AGENT_TASK_KINDS.map((kind) => [kind, TASK_KINDS[kind].inReplies ?? new RegExp(`${kind}\\b`)] as const),
  ['range', /\d{1,3} *(?:-|–|~|到|至|to) *\d{1,3}/],
  ['number', /第 *[\d一二三四五六七八九] *[个条项]?|\d+/],
  ['later', /先|暂时?|了|任何|(?:yet|for now|any|needed|necessary|is|are|creating)\b/],
  [
    'filler',
    /请|麻烦|帮我|帮忙|把|那就|就|只要?|仅|吧|也|的|和|与|以?及|一下|其[他余它]|号|好|可以|谢谢|[\s:,、#&*`_~]|@[\w-]+|👍|🚀|🙏/,
  ],
  [
    'filler',
    /(?:issues?|please|pls|go ahead|let's|yes|ok(?:ay)?|the|these|them|of|and|only|just|ones|items?|now|thanks)\b/,
  ],
] as const;

/** Known words that make a clause a statement, such as "创建了", and not an order. */
const TELLS = /(?<!除)了|[建开]好|创建的|\b(?:is|are|yet|any|needed|necessary|creating)\b/;

const ANCHORED = WORDS.map(([meaning, words]) => ({ meaning, pattern: new RegExp(`^(?:${words.source})`) }));
const CHINESE_DIGITS = '一二三四五六七八九';

type Meaning = (typeof WORDS)[number][0];

/** Reads a clause in lower case, if every word of it is known and it orders or refuses follow-up issues. */
export function readClause(clause: string): Clause | undefined {
  const meanings = new Set<Meaning>();
  const numbers: number[] = [];
  for (let rest = clause; rest !== ''; ) {
    const row = ANCHORED.find(({ pattern }) => pattern.test(rest));
    if (!row || row.meaning === 'unclear') return undefined;
    const [word = ''] = row.pattern.exec(rest) ?? [];
    if (row.meaning === 'range' || row.meaning === 'number') numbers.push(...numbersIn(word));
    // In "create 1, 3, 2 not" nothing says where the order ends and the refusal begins.
    if (row.meaning === 'not' && meanings.has('create') && !meanings.has('not') && numbers.length > 0) return undefined;
    meanings.add(row.meaning);
    rest = rest.slice(word.length);
  }

  const negated = meanings.has('not');
  const namesFollowUps = meanings.has('followUps');
  const kinds = AGENT_TASK_KINDS.filter((kind) => meanings.has(kind));
  // "Create tests" asks for tests, and "open issue 1" may be about the repository's own first issue.
  const aboutFollowUps = namesFollowUps || (meanings.has('create') && kinds.length === 0);
  const orders = aboutFollowUps && (meanings.has('create') || meanings.has('open')) && !TELLS.test(clause);
  const [all, except] = [meanings.has('all'), meanings.has('except')];
  return negated || orders ? { negated, namesFollowUps, aboutFollowUps, all, except, numbers, kinds } : undefined;
}

function numbersIn(word: string): number[] {
  const digits = word.replace(/[一二三四五六七八九]/, (digit) => String(CHINESE_DIGITS.indexOf(digit) + 1));
  const [from = 0, to = from] = (digits.match(/\d+/g) ?? []).map(Number);
  return to > from ? Array.from({ length: to - from + 1 }, (_, step) => from + step) : [from, to];
}
