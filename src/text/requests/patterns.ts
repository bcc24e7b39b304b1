// The patterns of this folder read text in lower case, with full-width punctuation made plain.

export function anyOf(...patterns: RegExp[]): string {
  return `(?:${patterns.map(({ source }) => source).join('|')})`;
}

/** Words by which a sentence may ask for work, or report a fault. Finding none is never enough to ignore a sentence. */
export const SIGN_OF_WORK = new RegExp(
  anyOf(
    /\b(?:please|pls|should\w*|could\w*|would\w*|must|needs?|let's|lets|worth|consider|prefer\w*|rather|instead|better|maybe|perhaps|might|wish|want\w*|i'd|nits?|todo|minor)\b/,
    /\b(?:but|though|although|however|except|apart|aside|other than|otherwise|modulo|unless|until|once|if|assuming|provided|as long as|pending|before|still|yet|only|too|almost|mostly|why)\b|n't\b|\b(?:not|never|cannot)\b/,
    /\b(?:add|remove|delete|drop|rename|fix|change|update|use|move|make|keep|revert|rebase|squash|split|replace|handle|cover|document|bump|extract|switch|return|log|set|put|write|resolve|address|apply|do|go ahead|go with)\b/,
    /\b(?:wrong|missing|miss(?:es|ed)|forg[eo]t\w*|typos?|bugs?|broken?|breaks?|fail\w*|crash\w*|errors?|throws?|leak\w*|unused|stale|outdated|slow\w*|conflicts?|regress\w*|returns|says|shows|hangs?|lacks?)\b/,
    /[请把改加删补换修别没不但再还错缺漏少挂]|建议|需要|应该|最好|记得|麻烦|去掉|能否|可否|为什么|为啥|就是|只是|除了|失败|崩|冲突|异常|那就|咱们|按照?|处理/,
    /[👎❌]/u,
  ),
  'u',
);
