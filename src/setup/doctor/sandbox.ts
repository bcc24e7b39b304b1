import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sandboxOf } from '../../config/sandbox.ts';
import { realOf } from '../../sandbox/links.ts';
import { type CheckedInstance, type Finding, fail, ok, warn } from './finding.ts';

export async function checkSandbox({ stateDir, settings, shell, workspace }: CheckedInstance): Promise<Finding[]> {
  if (!settings.SANDBOX) {
    const fix = 'Unless this machine holds nothing else of yours, remove SANDBOX=off from .env.';
    return [warn('sandbox', 'It is off, so agents and commands can do whatever you can.', fix)];
  }
  const { sandbox } = workspace;
  if (!sandbox.program && sandboxOf(stateDir, settings, shell).program)
    return [fail('service PATH', 'The service cannot find bwrap.', 'From this shell, run: ccloop service install')];
  const fault = await sandbox.fault();
  if (fault) return [fail('sandbox', fault.problem, fault.fix)];

  const findings = [ok('sandbox', `${sandbox.program} holds a trial program`)];
  const home = join(realOf(sandbox.view.home), '/');
  for (const path of settings.SANDBOX_WRITE.filter((one) => home.startsWith(join(realOf(one), '/')))) {
    const detail = `SANDBOX_WRITE has ${path}, so a run can change your shell's and git's settings, and with them leave the sandbox.`;
    findings.push(warn('sandbox', detail, 'Name only the folders that runs must write to.'));
  }
  for (const name of ['SANDBOX_READ', 'SANDBOX_WRITE'] as const) {
    const missing = settings[name].filter((path) => !existsSync(path));
    findings.push(...missing.map((path) => warn('sandbox', `${path} does not exist.`, `Make it, or correct ${name}.`)));
  }
  return findings;
}
