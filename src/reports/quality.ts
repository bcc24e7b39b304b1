import { stretchesOf } from '../text/fences.ts';
import { followUpList } from './follow-up-list.ts';

/** In letters and digits: some twenty English words, or thirty Chinese characters. */
const SHORTEST_REPORT = 90;
/** One paragraph that is shorter than this must name something. */
const SHORTEST_VAGUE_REPORT = 250;
const LETTERS_PER_HAN_CHARACTER = 3;

const HEADING = /^(?:#{1,6}(?![#!\d])|<h[1-6]>|(?:\*\*[^*.。]{1,40}\*\*:?|【[^】]{1,20}】)$)/;
const UNDERLINE = /^(?:={3,}|-{3,})$/;
const SENTENCE_END = /(?<=[.!?])\s|(?<=[。!?])(?=\p{Script=Han})/u;

/** Words that stand in for content. */
const STOCK_PHRASE =
  /\b(?:(?:the )?(?:report|investigation|analysis|task|testing) (?:is |has been )?(?:now )?(?:complete|completed|done|finished|delivered)|no further (?:action|work)s? (?:is |are )?(?:required|needed)|see above|tbd|todo|n\/a|to be (?:determined|written))\b|(?:报告|调研|任务|测试)已?经?(?:完成|完毕|提交)|无需(?:进一步|其他|后续)的?(?:操作|行动|处理)|待补充|待定|见上文/gi;
/** Sentences about the report: that it will come, that it is elsewhere, or that the reader may ask for more. */
const ABOUT_THE_REPORT = [
  /^(?:(?:now|next|first|then),? )?(?:let me|I(?:['’]ll| will| am going to)(?: now)? (?:start|begin|look|check|read|run|report|write|wait|continue|get back))\b|\bstill running\b/i,
  /\b(?:written|wrote|saved|put|posted) (?:up )?(?:the|my|a) (?:\w+ )?(?:report|findings|analysis) (?:to|in|at|as)\b/i,
  /\b(?:report|findings|analysis) (?:is|are|was|were|(?:has|have) been) (?:above|(?:saved|written|posted) (?:to|in|at|above)|in \S+\.md)\b/i,
  /^I(?: have|['’]ve)? (?:now )?(?:completed|finished) (?:the|my|this) (?:\w+ )?(?:report|investigation|analysis|task)[a-z ]{0,30}\.?$|^(?:please )?(?:let me know|feel free|take a look)\b/i,
  /(?:报告|结果|结论)已?经?(?:写入|写到|写在|保存)|稍后(?:汇报|给出|提交)|仍在(?:后台)?运行|如有(?:其他)?(?:问题|需要|疑问)/,
];
/** A figure, code, a link, a file, an identifier or a quotation. */
const SPECIFIC = /[\d`"“「|]|\w[./_]\w|[a-z][A-Z]|[a-z,] [A-Z][A-Za-z]|\p{Script=Han} ?[A-Za-z]/u;
const EMPTY_CONCLUSION = /(?:^|\n)(#{1,6}) ?(?:conclusions?|结论|結論)[\s.。]*(?:$|\n\1 )/i;

/** Why a report is hollow. Refusing a sound one is the worse mistake, so no heading or wording is required. */
export function missingFrom(report: string): string[] {
  const own = report.split('\n').slice(0, followUpList(report)?.line).join('\n').normalize('NFKC');
  const lines = contentOf(own);
  const content = lines.join('\n');
  const length = lengthOf(content);
  if (length === 0) return ['it has no content: it does not say what was found'];
  if (length < SHORTEST_REPORT) return ['it is too short to say what was found, and on what evidence'];
  if (lines.length === 1 && length < SHORTEST_VAGUE_REPORT && !SPECIFIC.test(content)) {
    return ['it is one vague paragraph, with no sections and no figure, file or name'];
  }
  return EMPTY_CONCLUSION.test(own.replace(STOCK_PHRASE, '')) ? ['it has no conclusion under that heading'] : [];
}

/** The lines that say something, each once. */
function contentOf(report: string): string[] {
  const lines = stretchesOf(report).flatMap(({ lines, fence }) => (fence ? lines.slice(1) : proseOf(lines)));
  return [...new Set(lines)].filter((line) => lengthOf(line) > 0);
}

function proseOf(lines: string[]): string[] {
  const isHeading = (line: string, next = ''): boolean =>
    HEADING.test(line.trim()) || (line.length <= 60 && UNDERLINE.test(next.trim()));
  return lines
    .filter((line, at) => !isHeading(line, lines[at + 1]))
    .map((line) =>
      [...new Set(line.trim().split(SENTENCE_END))]
        .filter((sentence) => !ABOUT_THE_REPORT.some((form) => form.test(sentence)))
        .join(' ')
        .replace(STOCK_PHRASE, ''),
    );
}

function lengthOf(text: string): number {
  const letters = text.replace(/[^\p{L}\p{N}]+/gu, '');
  const han = letters.length - letters.replace(/[\p{Script=Han}\p{Script=Hangul}]+/gu, '').length;
  return letters.length + han * (LETTERS_PER_HAN_CHARACTER - 1);
}
