import { anyOf, SIGN_OF_WORK } from './patterns.ts';
import { isPleasantry } from './pleasantries.ts';

const LONGEST_CLAUSE = 200;
const CLAUSE_END = /[,;:~—–]| - |\b(?:and|so)\b(?! much)|(?<=\p{Script=Han}) |\p{Extended_Pictographic}/u;

const VERY = /(?:(?:really|very|much|super|so|pretty|all|a lot) )?/.source;
const GOOD =
  /(?:good|great|fine|nice|nicer|clean|cleaner|clear|clearer|solid|neat|perfect|excellent|correct|right|reasonable|helpful|useful|thorough|beautiful|lovely|brilliant|amazing|fantastic|awesome|elegant|tidy|ok|okay)/
    .source;
const WORK =
  /(?:work|job|fix|fixes|change|changes|patch|pr|stuff|cleanup|refactor|refactoring|solution|approach|implementation|tests|report|write-?up|analysis|summary|explanation|answer|turnaround|response|reply|help|update|investigation)/
    .source;
const IT = `(?:(?:this|that|it|everything|all|(?:the|this) ${WORK})(?: all)?(?: is| are|'s)? )?`;
const I_WILL = /(?:(?:i|we)(?:'ll| will|'m| am|'re| are|'ve| have)? |will )?(?:going to |gonna |be )?/.source;
/** Only times that the agent can do nothing about: "once you fix it" is a request. */
const WHEN = anyOf(
  /now|today|tonight|tomorrow|later|soon|shortly|first thing|in a (?:bit|moment|minute)|as is/,
  /(?:on |this |next |tomorrow |in the )?(?:\w{3,6}day|morning|afternoon|evening|week|sprint)/,
  /(?:after|with|in|for|before) (?:the |our )?(?:next |code |release )?(?:freeze|release|deploy|weekend|holidays?|stand-?up|lunch|demo|meeting)/,
  /(?:once|when|after|as soon as) (?:the )?(?:ci|checks|build|pipeline|freeze|release|#\d+) (?:is |are |goes |go )?(?:green|pass(?:es)?|finish(?:es)?|done|over|ends|lifts|lands|out|merged)/,
);
const WHERE =
  /(?:for me|to me|here|locally|now|too|fine|well|great|perfectly|as expected|overall|(?:on|in|from) (?:my (?:end|side|machine|laptop)|staging|production|prod))/
    .source;

const ENGLISH = [
  `${IT}(?:(?:looks?|looking|seems?|sounds?|reads?) )?${VERY}(?:${GOOD}|lgtm)(?:,? ${GOOD})?(?: ${WORK})?(?: on this(?: one)?)?(?: ${WHERE})*`,
  `${IT}(?:(?:now )?works?|working|makes sense|did the trick|(?:fixed|fixes|solved|solves) (?:it|the (?:issue|problem|bug))|looks much better|much better)(?: ${WHERE})*`,
  `${I_WILL}(?:just )?(?:tested|verified|confirmed|checked|reviewed|tried)(?: (?:it|this|the fix))?(?: (?:it )?(?:works|working|fixed))?(?: ${WHERE})*`,
  `${I_WILL}(?:merging|merged|shipping|shipped|landing|landed|deploying|deployed|approving|approved?|accepted)(?: (?:this|it))?(?: in)?(?: ${WHEN})*`,
  `(?:(?:i|we)(?:'ll| will)|will|let's|(?:i'm |we're )?going to) (?:merge|ship|land|deploy|release|review|(?:cut|tag) (?:a|the) release|(?:take|have) a look(?: at)?)(?: (?:this|it))?(?: ${WHEN})*`,
  `${IT}(?:good|ready|ok|fine|safe) to (?:go|merge|ship|land)(?: ${WHERE})*`,
  `(?:many )?(?:thanks?|thank you)(?: (?:so|very) much| a lot)?(?: (?:all|everyone|team))?(?: for (?:(?:the|your) (?:\\w+ )?${WORK}|(?:fixing|doing|handling|explaining|clarifying|looking into|taking care of|picking up)(?: (?:this|that|it))?(?: so (?:quickly|fast))?))?`,
  `${IT}(?:exactly |just )?what (?:i|we) (?:wanted|was after|needed|asked for|meant|had in mind)`,
  `no (?:more |further |other )?(?:comments|concerns|objections|notes|questions|issues|changes needed)(?: from me| ${WHERE})*`,
  /nothing (?:else |more |further )?(?:to add|from me)|(?:i )?(?:love|like) (?:it|this)|(?:much )?appreciated?(?: it)?|sorry for the (?:delay|wait|(?:slow|late) (?:reply|review))|understood|noted|ack|wow|nicely done|that (?:answers|explains) (?:it|my question)|(?:ci|the build) is green|(?:all )?(?:the )?(?:tests|checks) pass(?:ed)?/
    .source,
];
const CHINESE = [
  /(?:我|我们)?(?:这边|这里)?(?:在?本地|在?测试环境|线上)?(?:已经?)?(?:验收|验证|测试|测|审核|审查|评审|review ?|复测|检查|确认|试|看|跑)(?:通过|过|完毕|完|无误|了一?[下遍])?了?(?:没问题|正常|ok)?了?(?<=通过|[了过毕误下遍题常k])/,
  /(?:这样|现在|这次|这版|整体|代码|功能|效果|一切|改得|写得|做得|干得|报告|分析得?)*(?:看起来|看着|看上去)?就?都?(?:很|挺|非常|相当|真|太)?(?:可以|行|好|棒|不错|漂亮|完美|清楚|清晰|详细|正常|通过|ok|符合预期|没有?(?:什么|啥|其他|别的)?(?:问题|意见|毛病))[了的啦]?/,
  /我?(?:明天|今天|今晚|下周.?|周.|稍后|晚点|回头|待会儿?|马上|等?(?:封版|发版|冻结|假期|节|周末)(?:结束)?之?后|等 ?ci ?(?:通过|过了|绿了|跑完)之?后?)*我?[就再会来]?(?:可以|准备|同意|已经?|先)?(?:合并|合入|合|上线|发布|merge)[了啦]?/,
  /问题已?经?(?:解决|修复)了?|已(?:解决|阅)|批准|嗯+|先?就?这样吧|效率[真很]高|明白了?|了解了?|懂了|知道了|厉害了?|给力|(?:感谢|谢谢|多谢|辛苦)(?:大家|各位|修复|解答|解释|说明)了?/,
].map(({ source }) => source);
const APPROVAL = new RegExp(`^(?:${[...ENGLISH, ...CHINESE].join('|')})$`);

/** No pattern has an open end: what follows praise may be a condition, and what follows an action its bad result. */
const PRAISE_OR_OWN_ACTION = new RegExp(
  [
    `^(?:[\\w'-]+ ){1,6}(?:is|are|looks?|reads?) ${VERY}(?:\\w+er(?: to \\w+)? now|(?!\\w+er\\b)${GOOD}(?: now)?)$`,
    /^(?:i )?(?:tested|ran|tried|checked|verified)(?: it| this)? (?:on|in|against) (?:my |the |an? )?\w+$/.source,
    /^(?:i )?(?:read|went through) (?:it|everything|every file|the diff)$|^(?:small|simple|focused|minimal)$/.source,
    /^\p{L}{0,4}(?:[很挺真](?:好|棒|不错|干净)|(?<!更|要|够|太|欠|法|写|说)(?:清晰|清楚|简洁))$/u.source,
  ].join('|'),
  'u',
);

/**
 * Whether a sentence only approves, thanks, or says when it will be merged. Each clause must be known word for word,
 * except that a review which approves may praise any part of the work, or say what its writer did.
 */
export function isApproval(sentence: string, inApprovingReview: boolean): boolean {
  if (/[?👎❌]/u.test(sentence)) return false;
  const words = sentence.replace(/@[\w-]+|:(?:[a-z_]{2,30}|\+1):/g, '');
  return words.split(CLAUSE_END).every((clause) => {
    if (clause.length > LONGEST_CLAUSE) return false;
    const bare = clause.replace(/[^\p{L}\p{N}'#-]+/gu, ' ').trim();
    if (isPleasantry(clause) || APPROVAL.test(bare)) return true;
    return inApprovingReview && PRAISE_OR_OWN_ACTION.test(bare) && !SIGN_OF_WORK.test(bare);
  });
}
