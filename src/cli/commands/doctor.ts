import { diagnose } from '../../setup/doctor/doctor.ts';
import { isFailure } from '../../setup/doctor/finding.ts';
import { serviceStatus } from '../../supervisor/service/install.ts';
import { counted } from '../../text/words.ts';
import { chooseInstances } from '../choose-instance.ts';
import { type Define, examples, printJson } from '../command.ts';
import { describeFindings } from '../findings-text.ts';
import { withProgress } from '../progress.ts';

export const define: Define = (command, context) => {
  command
    .argument('[instance]', 'check only this one')
    .option('--trial', 'also run the setup and the tests on the base, in the sandbox')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('ccloop doctor', 'ccloop doctor api --trial'))
    .action(async (name: string | undefined, { json, trial }: { json?: boolean; trial?: boolean }) => {
      const entries = chooseInstances(context, name);
      const findings = await withProgress(
        `Checking this machine and ${counted(entries.length, 'instance')}`,
        async () => diagnose(entries, { shell: context.env, service: await serviceStatus(context.env), trial }),
      );
      if (json) printJson(context, findings);
      else context.print(describeFindings(findings));
      if (findings.some(isFailure)) process.exitCode = 1;
    });
};
