const VERDICT = /^(?:final )?verdict ?: ?(pass|fail)(?:ed)?(?![a-z])(.*)$/;
const OFFERS_BOTH = /^ ?(?:[/|]|or\b) ?(?:verdict ?: ?)?(?:pass|fail)/;
const PLAIN_REMARK = /^(?:$| ?[^\p{L}\p{N}\s/|?])/u;
const DOUBT = /verdict|\b(?:fail|if|once|unless)\b/;

/**
 * The reviewer's last `VERDICT: PASS` or `VERDICT: FAIL` line. A quotation, or a line that offers both, is none.
 * A last pass that is hedged is no verdict, and lets no earlier pass count.
 */
export function readVerdict(text: string): 'pass' | 'fail' | undefined {
  for (const line of text.normalize('NFKC').toLowerCase().split('\n').reverse()) {
    const bare = line.replace(/[*_`#]|\p{Extended_Pictographic}|\ufe0f/gu, '').replace(/\s+/g, ' ');
    const [, verdict, remark = ''] = VERDICT.exec(bare.trim().replace(/^- /, '')) ?? [];
    if (!verdict || OFFERS_BOTH.test(remark)) continue;
    if (verdict === 'fail') return 'fail';
    return PLAIN_REMARK.test(remark) && !DOUBT.test(remark) ? 'pass' : undefined;
  }
  return undefined;
}
