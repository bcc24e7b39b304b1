import type { Finding } from '../setup/doctor/finding.ts';
import { counted } from '../text/words.ts';
import { formatTable } from './table.ts';

export function describeFindings(findings: Finding[]): string {
  const rows = findings.flatMap(({ instance = '', check, status, detail, fix }) => [
    [status === 'ok' ? status : status.toUpperCase(), instance, check, detail],
    ...(fix ? [['', '', '', `→ ${fix}`]] : []),
  ]);
  const count = (wanted: Finding['status']) => findings.filter(({ status }) => status === wanted).length;
  return `${formatTable(rows)}\n\n${counted(count('fail'), 'failure')}, ${counted(count('warn'), 'warning')}.`.trimStart();
}
