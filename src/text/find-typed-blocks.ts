// Finds what an issue's author meant as a hidden block, under whatever name. The hints of a template are not blocks.
import { type Piece, piecesOf, textOf } from './markdown-pieces.ts';

export interface TypedBlock {
  /** `unknown` has ccloop's prefix, and a name that it lacks. `unclosed` is not inside a whole HTML comment. */
  name: 'depends' | 'maintain' | 'unknown' | 'unclosed';
  /** What follows the name. For the last two, the name as it was written comes first. */
  raw: string;
}

const DEPENDS = 'depend(?:s|ency|encies)?(?:[-_ ]?on)?|deps|blocked[-_ ]?by|requires|依赖';
const MAINTAIN = 'maint(?:ain|enance)|维护';
const PREFIX = String.raw`[\w.-]{1,40}(?:\s{0,3}[:：/]\s{0,3}|[ _-])`;
const NAMED = new RegExp(String.raw`^(${PREFIX})?(?:(${DEPENDS})|${MAINTAIN})(?![a-z])\s*[:：=]?`, 'i');
const ANY_NAME = /^(?:[\w.:：/-]{1,60}(?:\s[\w:：-]{1,40})?\s*)?(?=[[{［｛])/;
const OURS = /^(?:ccloop|ai[-_]dispatcher)/i;
const OURS_WITH_ANY_NAME = /^ccloop(?:[:：]\S|\s*[:：]\s*[\w-]{1,40}\s*[[{［｛])/i;
const WRITTEN_BY_CCLOOP = /^ccloop\s*[:：]\s*(?:answer|created|event|follow-ups|part|pull|reply|report)(?![a-z])/i;
const STARTS_AS_JSON = /^[[{]\s*[{\d"'“]/;
const OUTSIDE_A_COMMENT = new RegExp(
  String.raw`(?:(?:ccloop|dispatcher)|[<＜][!！]?[-—–－]{1,3}\s{0,9}[\w.-]{1,40})[:：] ?(?:${DEPENDS}|${MAINTAIN})\s{0,40}[[{［｛].*`,
  'gi',
);

/** One inside code or a quotation is an example, and is left out. */
export function findTypedBlocks(body: string): TypedBlock[] {
  const pieces = piecesOf(body);
  const prose = textOf(pieces, ({ kind, isQuoted }) => kind === 'prose' && !isQuoted);
  const unclosed = (prose.match(OUTSIDE_A_COMMENT) ?? []).map((raw): TypedBlock => ({ name: 'unclosed', raw }));
  return [...pieces.flatMap((piece) => blockIn(piece) ?? []), ...unclosed];
}

/** The body less its typed blocks, and the text inside each of their comments. */
export function splitOffTypedBlocks(body: string): { rest: string; blocks: string[] } {
  const pieces = piecesOf(body);
  return {
    rest: pieces.map((piece) => (blockIn(piece) ? '' : piece.text)).join(''),
    blocks: pieces.filter(blockIn).map(insideOf),
  };
}

function blockIn(piece: Piece): TypedBlock | undefined {
  if (piece.kind !== 'comment' || piece.isQuoted) return undefined;
  const inside = insideOf(piece);
  if (WRITTEN_BY_CCLOOP.test(inside)) return undefined;
  return (
    byName(inside) ??
    byContent(inside) ??
    (OURS_WITH_ANY_NAME.test(inside) ? { name: 'unknown', raw: inside } : undefined)
  );
}

/** "Dependencies: list them here" is a hint. It takes a tool's prefix, or JSON, to make a block. */
function byName(inside: string): TypedBlock | undefined {
  const [header, prefix = '', depends] = NAMED.exec(inside) ?? [];
  if (!header) return undefined;
  const raw = inside.slice(header.length).trim();
  const plain = raw.normalize('NFKC');
  const isMeant = OURS.test(prefix) || STARTS_AS_JSON.test(plain) || (/[:：]$/.test(prefix) && /^[#\d[{]/.test(plain));
  return isMeant ? { name: depends ? 'depends' : 'maintain', raw } : undefined;
}

function byContent(inside: string): TypedBlock | undefined {
  const header = ANY_NAME.exec(inside)?.[0];
  if (header === undefined) return undefined;
  const raw = inside.slice(header.length);
  const has = (key: string) => new RegExp(String.raw`\b${key}["'”]?\s*[:：]`, 'i').test(raw);
  if (['type', 'number', 'state'].every(has)) return { name: 'depends', raw };
  return ['pr', 'strategy'].every(has) ? { name: 'maintain', raw } : undefined;
}

function insideOf({ text }: Piece): string {
  return text.slice('<!--'.length, -'-->'.length).trim();
}
