import { closes, fenceOpenedBy } from './fences.ts';

/** A piece of Markdown. Joining every piece's text gives the Markdown back. */
export interface Piece {
  /** A `comment` is an HTML comment, which readers do not see. */
  kind: 'prose' | 'code' | 'comment';
  text: string;
  isQuoted: boolean;
}

const CODE_SPAN_COMMENT_OR_LINE_END = /(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)|<!--(?:(?!<!--)[\s\S])*?-->|\n|$/g;
const QUOTATION = /^[ \t]*>/;

/** Whichever starts first counts: a comment in code is code, and a fence in a comment opens nothing. */
export function piecesOf(markdown: string): Piece[] {
  const pieces: Piece[] = [];
  const next = new RegExp(CODE_SPAN_COMMENT_OR_LINE_END);
  let fence: string | undefined;
  let isQuoted = false;
  for (let at = 0; at < markdown.length; ) {
    if (at === 0 || markdown[at - 1] === '\n') {
      const line = markdown.slice(at, markdown.indexOf('\n', at) + 1 || undefined);
      const open = fence ?? fenceOpenedBy(line)?.marker;
      isQuoted = QUOTATION.test(line);
      if (open) {
        fence = fence && closes(line, fence) ? undefined : open;
        pieces.push({ kind: 'code', text: line, isQuoted });
        at += line.length;
        continue;
      }
    }
    next.lastIndex = at;
    const { 0: text = '', index = markdown.length } = next.exec(markdown) ?? {};
    const kind = text.startsWith('<') ? 'comment' : text.startsWith('`') ? 'code' : 'prose';
    pieces.push({ kind: 'prose', text: markdown.slice(at, index), isQuoted }, { kind, text, isQuoted });
    at = index + text.length;
  }
  return pieces;
}

/** The text of the pieces to keep, with a space for each of the others. */
export function textOf(pieces: Piece[], keep: (piece: Piece) => boolean): string {
  return pieces.map((piece) => (keep(piece) ? piece.text : ' ')).join('');
}
