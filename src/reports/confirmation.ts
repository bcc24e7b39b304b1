import { ownLines, withLineFeeds } from '../text/fences.ts';
import { isPleasantry, withoutPleasantries } from '../text/requests/pleasantries.ts';
import type { FollowUp } from '../workflow/task.ts';
import { type Clause, readClause } from './confirmation-clause.ts';

/** A longer comment is a discussion, whatever it quotes. */
const LONGEST_CONFIRMATION = 1000;

const CLAUSE_END = /[\n。!;]|\.(?!\d)|(?<=\D\s?)(?<!\d\s),(?!\s*(?:except|but|除|only|只))/;

/** Words beside a command that may take it back, narrow it, put it off, or only be about it. */
const HEDGE =
  /[\d:]|n't\b|\b(?:no|not|never|dont|nope|but|except|without|skip|only|just|if|unless|when|once|after|before|until|first|later|tomorrow|next|wait|hold|maybe|might|would|actually|cancel|ignore|instead|kidding|reply|replied|type[ds]?|said|says|example|second|third|last)\b|[不别勿没除但先等再若只吗呢]|如果|假如|要是|的话|后\s*$|之后|以后|稍后|明天|下周|算了|取消|撤回|可能|也许|回复|例如|比如|第|最后/;

const MAIL_ATTRIBUTION = /^(?:on .{1,200} wrote|.{1,200}写道):$/m;

type Confirmation = { numbers: number[] } | 'declined' | 'unlisted';

/**
 * Which follow-up issues a reply confirms. `declined` asks for none and for nothing else, `unlisted` names a number that
 * the report lacks, and undefined is ordinary feedback. A wrong creation is the worse mistake, so only a clause that is
 * understood word for word counts.
 */
export function readConfirmation(text: string, items: FollowUp[]): Confirmation | undefined {
  const said = ownLines(withLineFeeds(text)).join('\n').normalize('NFKC').toLowerCase().replace(/’/g, "'").trim();
  if (items.length === 0 || said.length > LONGEST_CONFIRMATION || /\?|^\/note/.test(said)) return undefined;

  const clauses = said
    .replace(MAIL_ATTRIBUTION, '')
    .replace(/:\s*\n/g, ':')
    .split(CLAUSE_END)
    .map((words) => ({ words, clause: readClause(words) }));
  const rest = clauses.filter(({ words, clause }) => !clause && !isPleasantry(words));
  const understood = clauses.flatMap(({ clause }) => clause ?? []);
  const commands = understood.filter(({ negated }) => !negated);
  const refusals = understood.filter(({ negated }) => negated);
  if (commands.length === 0) {
    return rest.length === 0 && refusals.some(({ aboutFollowUps }) => aboutFollowUps) ? 'declined' : undefined;
  }

  // Among other comments, a casual "create 1" may be about anything.
  const isCasual = commands.some(({ namesFollowUps }) => !namesFollowUps);
  if (rest.some(({ words }) => isCasual || HEDGE.test(withoutPleasantries(words)))) return undefined;
  const isUnlisted = (number: number): boolean => number < 1 || number > items.length;
  if (commands.some(({ numbers }) => numbers.some(isUnlisted))) return isCasual ? undefined : 'unlisted';
  const chosen = commands.map((command) => chosenBy(command, items));
  if (!chosen.every((numbers) => numbers !== undefined)) return undefined;
  const numbers = [...new Set(chosen.flat())].sort((a, b) => a - b);
  const isContradicted = refusals.some((no) => no.numbers.length === 0 || no.numbers.some((n) => numbers.includes(n)));
  return isContradicted ? undefined : { numbers };
}

function chosenBy({ numbers, kinds, all, except }: Clause, items: FollowUp[]): number[] | undefined {
  if (numbers.length > 0 && kinds.length > 0) return undefined;
  const named = items.flatMap(({ kind }, at) => (numbers.includes(at + 1) || kinds.includes(kind) ? [at + 1] : []));
  const every = items.map((_, at) => at + 1);
  const namesSome = numbers.length + kinds.length > 0;
  if (except) return all && namesSome ? every.filter((number) => !named.includes(number)) : undefined;
  if (namesSome) return named;
  return all || items.length === 1 ? every : undefined;
}
