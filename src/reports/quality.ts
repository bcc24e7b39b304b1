import { stretchesOf } from '../text/fences.ts';
import { followUpList } from './follow-up-list.ts';

/** In letters and digits: some twenty English words, or thirty Chinese characters. */
const SHORTEST_REPORT = 90;
const LETTERS_PER_HAN_CHARACTER = 3;

/** Ways to start a section. The first group is its title, and the second any text on the same line. */
const HEADINGS = [
  /^#{1,6}(?![#!\d])(.+)/,
  /^<(?:h[1-6]|summary)>([^<]+)/,
  /^(?:\d{1,2}[.)] ?|[-*] )?(?:\*\*|__)([^*_]{1,60})(?:\*\*|__)(?::|(?<=[:.。]..)|$)(.*)/,
  /^【([^】]{1,20})】(.*)/,
  /^[一二三四五六七八九十]{1,2}、([^:]{1,30}):?(.*)/,
  /^\d{1,2}[.、] ?([\p{L} ]{2,24})$/u,
  /^(\p{Script=Han}{2,8}|[A-Z][A-Za-z;]{1,16}(?: [A-Za-z]{1,12}){0,2}):(.*)/u,
];

const CONCLUDING_TITLE =
  /conclu|summary|finding|recommend|verdict|result|outcome|answer|decision|tl;? ?dr|bottom line|takeaway|in short|short version|\bcauses?\b|\bfix|solution|diagnosis|assessment|proposal|what (?:i|we) (?:found|would|should)|what to do|结论|結論|总结|總結|小结|摘要|概要|推荐|建议|建議|结果|結果|发现|根因|原因|方案|判断|答案|决定|一句话/i;
const CONCLUDING_WORDS =
  /\b(?:in conclusion|in short|overall|(?:i|we) (?:recommend|suggest|conclude)|(?:cause|culprit) (?:is|was)|is caused by|(?:you|we) should|(?:tests?|cases?|checks?) (?:pass|fail)(?:ed)?|\d (?:passed|failed))\b|综上|总之|总的来说|因此|所以|结论是|建议|推荐|原因是|根因是|全部通过/i;
/** The prompt asks for the conclusion first, and a sentence in bold there needs no heading. */
const OPENING_VERDICT = /^(?:.{1,200}\n+){0,2}\*\*[^*\n]{1,200}(?:[.。!]\*\*|\*\* ?[.。!,—–-])/;
const EVIDENCE = [
  /\b(?:evidence|results?|risks?|facts?|findings?|limit(?:ation)?s?|caveats?|trade-?offs?|observ|measur|reproduc|verif|unverified|benchmark|logs?\b|pass(?:ed|es)\b|fail(?:ed|s|ures?)\b)/i,
  /证据|證據|依据|结果|結果|风险|風險|事实|限制|发现|现状|复现|实测|验证|核验|日志|通过|失败|数据|对比/,
  /^ {0,8}(?:```|~~~|\|.*\|)|https?:\/\/|`[^`\n]{1,200}`|\w\.[a-z]{1,4}:\d|\d ?(?:ms\b|%|[kmg]b\b)/im,
];
const EMPTY_WORDS =
  /\b(?:(?:the )?(?:report|investigation|analysis|task|testing) (?:is |has been )?(?:now )?(?:complete|completed|done|finished|delivered)|no further (?:action|work)s? (?:is |are )?(?:required|needed)|see above|tbd|todo|n\/a|to be (?:determined|written))\b|(?:报告|调研|任务|测试)已?经?(?:完成|完毕|提交)|无需(?:进一步|其他|后续)的?(?:操作|行动|处理)|待补充|待定|见上文/gi;

interface Section {
  title: string;
  text: string;
}

/** What a report lacks. Each test is lenient, because refusing a good report is the worse mistake. */
export function missingFrom(report: string): string[] {
  const own = report.split('\n').slice(0, followUpList(report)?.line).join('\n').normalize('NFKC');
  const [lead, ...sections] = sectionsOf(own.replace(EMPTY_WORDS, ''));
  const filled = sections.filter(({ text }) => lengthOf(text) > 0);
  const prose = [lead, ...sections].map((section) => section?.text).join('\n');
  if (lengthOf(prose) === 0) return ['it has no content: no sections, conclusion or evidence'];

  const isOneLump = filled.length + (lengthOf(lead?.text ?? '') > 0 ? 1 : 0) < 2;
  const concludes =
    filled.some(({ title }) => CONCLUDING_TITLE.test(title)) ||
    sections.some(({ title }) => concludesInTitle(title)) ||
    CONCLUDING_WORDS.test(prose) ||
    OPENING_VERDICT.test(own);
  const substance = [prose, ...filled.map(({ title }) => title)].join('\n');
  const checks: [string, boolean][] = [
    ['it is too short', lengthOf(prose) >= SHORTEST_REPORT],
    ['it has no sections', !isOneLump],
    ['it has no conclusion', concludes],
    ['it gives no evidence, results or risks', EVIDENCE.some((sign) => sign.test(substance))],
  ];
  return checks.flatMap(([fault, passed]) => (passed ? [] : [fault]));
}

/** As in "Verdict: pass", which needs no text below it. */
function concludesInTitle(title: string): boolean {
  const [name = '', said = ''] = title.split(':');
  return CONCLUDING_TITLE.test(name) && lengthOf(said) > 0;
}

/** The first is what stands before any heading. A heading with nothing but subsections lends them its title. */
function sectionsOf(report: string): Section[] {
  let section: Section = { title: '', text: '' };
  let depth = 0;
  const sections = [section];
  for (const { lines, fence } of stretchesOf(report)) {
    for (const [at, line] of lines.entries()) {
      const heading = fence ? undefined : headingOn(line.trim(), lines[at + 1] ?? '');
      if (heading) {
        const level = /^#+/.exec(line)?.[0].length ?? 7;
        const parent = level > depth && section.text === '' ? section.title : '';
        section = { title: `${parent} ${heading.title}`, text: heading.text };
        depth = level;
        sections.push(section);
      } else if (line.trim() !== '') section.text += `${line}\n`;
    }
  }
  return sections;
}

function headingOn(line: string, nextLine: string): Section | undefined {
  if (line !== '' && line.length <= 60 && /^(?:={3,}|-{3,})$/.test(nextLine.trim())) return { title: line, text: '' };
  for (const form of HEADINGS) {
    const [, title, text = ''] = form.exec(line) ?? [];
    if (title) return { title, text };
  }
  return undefined;
}

function lengthOf(text: string): number {
  const letters = text.replace(/[^\p{L}\p{N}]+/gu, '');
  const han = letters.length - letters.replace(/[\p{Script=Han}\p{Script=Hangul}]+/gu, '').length;
  return letters.length + han * (LETTERS_PER_HAN_CHARACTER - 1);
}
