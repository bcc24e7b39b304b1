const VERDICT = /^(?:final )?verdict ?: ?(pass|fail)(?:ed)?(?: ?[^\p{L}\p{N}\s/|?](.*))?$/u;

/** The reviewer's last `VERDICT: PASS` or `VERDICT: FAIL` line. A quotation, or a line that names both, is none. */
export function readVerdict(text: string): 'pass' | 'fail' | undefined {
  for (const line of text.normalize('NFKC').toLowerCase().split('\n').reverse()) {
    const bare = line.replace(/[*_`#]|\p{Extended_Pictographic}|\ufe0f/gu, '').replace(/\s+/g, ' ');
    const [, verdict, remark = ''] = VERDICT.exec(bare.trim().replace(/^- /, '')) ?? [];
    if (verdict === 'fail' && !remark.includes('verdict')) return 'fail';
    if (verdict === 'pass' && !/verdict|\b(?:fail|if|once|unless)\b/.test(remark)) return 'pass';
  }
  return undefined;
}
