const PLEASANTRIES = [
  /\b(?:lgtm|sgtm|(?:looks?|sounds?) (?:good|great|fine)(?: to me)?|ship it|shipit|approved?|ok(?:ay)?|got it)\b/,
  /\b(?:(?:many )?thanks?(?: you)?(?: (?:a lot|so much|very much|again))?(?: for (?:this|that|the (?:quick )?(?:fix|work|help|report|update)))?|thx|ty|cheers)\b/,
  /\b(?:(?:nice|good|great|excellent)(?: (?:work|job|one|catch))?|well done|perfect|awesome|cool|merged|merging(?: now)?)\b/,
  /(?:非常|十分)?(?:谢谢|感谢|多谢)(?:你|您|啦|了)?|辛苦(?:了|啦)?|收到|好的|(?:看起来|看着)?(?:没问题|不错)|很好|太棒了|赞|已合并/,
  /\+1|:(?:thumbsup|tada|heart|rocket|pray|clap):/,
];
const PLEASANTRY = new RegExp(PLEASANTRIES.map(({ source }) => source).join('|'), 'g');
const QUOTED_QUESTION = /^>.*\?\s*$/m;
const ASSENT = /\b(?:ok(?:ay)?|sgtm|sounds? (?:good|great|fine))\b|\+1|👍|好的|没问题/;

/** Whether a comment asks for nothing: a bare approval or thanks, or a `/note`. In doubt it is feedback. */
export function isNonActionable(text: string): boolean {
  const said = text.normalize('NFKC').trim().toLowerCase();
  if (/^\/note(?![\w/-])/.test(said)) return true;
  const ownWords = said.replace(/^>(?!=).*|@[\w-]+/gm, '');
  if (QUOTED_QUESTION.test(said) && ASSENT.test(ownWords)) return false;
  return !/[\p{L}\p{N}?👎❌]/u.test(withoutPleasantries(ownWords));
}

/** Of text in lower case. */
export function withoutPleasantries(said: string): string {
  return said.replace(PLEASANTRY, '');
}
