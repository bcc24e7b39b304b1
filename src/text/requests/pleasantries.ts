const PLEASANTRIES = [
  /\b(?:lgtm|sgtm|(?:looks?|sounds?) (?:good|great|fine)(?: to me)?|ship it|shipit|approved?|ok(?:ay)?|got it)\b/,
  /\b(?:(?:many )?thanks?(?: you)?(?: (?:a lot|so much|very much|again))?(?: for (?:this|that|the (?:quick )?(?:fix|work|help|report|update)))?|thx|ty|cheers)\b/,
  /\b(?:(?:nice|good|great|excellent)(?: (?:work|job|one|catch))?|well done|perfect|awesome|cool|merged|merging(?: now)?)\b/,
  /(?:非常|十分)?(?:谢谢|感谢|多谢)(?:你|您|啦|了)?|辛苦(?:了|啦)?|收到|好的|(?:看起来|看着)?(?:没问题|不错)|很好|太棒了|赞|已合并/,
  /\+1|:(?:thumbsup|tada|heart|rocket|pray|clap):/,
];
const PLEASANTRY = new RegExp(PLEASANTRIES.map(({ source }) => source).join('|'), 'g');

/** Whether text in lower case is no more than a bare approval or thanks. */
export function isPleasantry(said: string): boolean {
  return !/[\p{L}\p{N}?👎❌]/u.test(withoutPleasantries(said.replace(/@[\w-]+/g, '')));
}

/** Of text in lower case. */
export function withoutPleasantries(said: string): string {
  return said.replace(PLEASANTRY, '');
}
