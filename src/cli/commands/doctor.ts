import { diagnose } from '../../setup/doctor/doctor.ts';
import type { Finding } from '../../setup/doctor/finding.ts';
import { serviceStatus } from '../../supervisor/service/install.ts';
import { counted } from '../../text/words.ts';
import { chooseInstances } from '../choose-instance.ts';
import { type Define, examples, printJson } from '../command.ts';
import { withProgress } from '../progress.ts';
import { formatTable } from '../table.ts';

export const define: Define = (command, context) => {
  command
    .argument('[instance]', 'check only this one')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('ccloop doctor'))
    .action(async (name: string | undefined, { json }: { json?: boolean }) => {
      const entries = chooseInstances(context, name);
      const findings = await withProgress(
        `Checking this machine and ${counted(entries.length, 'instance')}`,
        async () => diagnose(entries, context.env, await serviceStatus(context.env)),
      );
      if (json) printJson(context, findings);
      else context.print(describe(findings));
      if (findings.some(({ status }) => status === 'fail')) process.exitCode = 1;
    });
};

function describe(findings: Finding[]): string {
  const rows = findings.flatMap(({ instance = '', check, status, detail, fix }) => [
    [status === 'ok' ? status : status.toUpperCase(), instance, check, detail],
    ...(fix ? [['', '', '', `→ ${fix}`]] : []),
  ]);
  const count = (wanted: Finding['status']) => findings.filter(({ status }) => status === wanted).length;
  return `${formatTable(rows)}\n\n${counted(count('fail'), 'failure')}, ${counted(count('warn'), 'warning')}.`;
}
