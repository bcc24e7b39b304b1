const VERDICT = /^(?:final )?verdict ?: ?(pass|fail)(?:ed)?(?![a-z])(.*)$/;
const OFFERS_BOTH = /^ ?(?:[/|]|or\b) ?(?:verdict ?: ?)?(?:pass|fail)\b/;
const SPEAKS_OF_VERDICT = /^(?!>).*verdict ?:/;
const PLAIN_REMARK = /^(?:$| ?[^\p{L}\p{N}\s/|?])/u;
const DOUBT = /verdict|\b(?:fail|if|once|unless)\b/;

/**
 * The reviewer's last `VERDICT: PASS` or `VERDICT: FAIL` line. A quotation, or a line that offers both, is none.
 * A pass counts only if it is not hedged, and no later line speaks of a verdict in other words.
 */
export function readVerdict(text: string): 'pass' | 'fail' | undefined {
  let isDoubted = false;
  for (const line of text.normalize('NFKC').toLowerCase().split('\n').reverse()) {
    const bare = line
      .replace(/[*_`#]|\p{Extended_Pictographic}|\ufe0f/gu, '')
      .replace(/\s+/g, ' ')
      .trim();
    const [, verdict, comment = ''] = VERDICT.exec(bare.replace(/^- /, '')) ?? [];
    if (OFFERS_BOTH.test(comment)) continue;
    if (verdict === 'fail') return 'fail';
    if (verdict === 'pass')
      return !isDoubted && PLAIN_REMARK.test(comment) && !DOUBT.test(comment) ? 'pass' : undefined;
    isDoubted ||= SPEAKS_OF_VERDICT.test(bare);
  }
  return undefined;
}
