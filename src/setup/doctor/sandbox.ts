import { existsSync } from 'node:fs';
import { sandboxOf } from '../../config/sandbox.ts';
import { type CheckedInstance, type Finding, fail, ok, warn } from './finding.ts';

export async function checkSandbox({
  stateDir,
  settings,
  env,
  extraEnv,
  service,
}: CheckedInstance): Promise<Finding[]> {
  if (!settings.SANDBOX) {
    const fix = 'Unless this machine holds nothing else of yours, remove SANDBOX=off from .env.';
    return [warn('sandbox', 'It is off, so agents and commands can do whatever you can.', fix)];
  }
  const sandbox = sandboxOf(stateDir, settings, env);
  const fault = await sandbox.fault();
  if (fault) return [fail('sandbox', fault.problem, fault.fix)];

  const findings = [ok('sandbox', `${sandbox.program} holds a trial program`)];
  if (service && !sandboxOf(stateDir, settings, { ...env, PATH: extraEnv.PATH ?? service.path }).program) {
    findings.push(
      fail('service PATH', 'The service cannot find bwrap.', 'From this shell, run: ccloop service install'),
    );
  }
  for (const name of ['SANDBOX_READ', 'SANDBOX_WRITE'] as const) {
    const missing = settings[name].filter((path) => !existsSync(path));
    findings.push(...missing.map((path) => warn('sandbox', `${path} does not exist.`, `Make it, or correct ${name}.`)));
  }
  return findings;
}
