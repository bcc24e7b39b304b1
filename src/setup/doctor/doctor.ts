import { type InstanceEntry, readRegistry } from '../../config/registry.ts';
import { loadSettings } from '../../config/settings.ts';
import { findProgram } from '../../processes/find-program.ts';
import { type Environment, runProgram } from '../../processes/spawn.ts';
import { messageOf } from '../../text/errors.ts';
import { MINUTE } from '../../text/time.ts';
import { trackerOf } from '../../trackers/registry.ts';
import { policiesOf } from '../policies-of.ts';
import { LINGERING_FIX, NO_LINGERING, type ServiceState, WITHOUT_SERVICE } from '../service-state.ts';
import { checkAgents } from './agents.ts';
import { attempt, type CheckedInstance, type Finding, fail, ok, warn } from './finding.ts';
import { type Login, sharedLogins } from './logins.ts';
import { checkSandbox } from './sandbox.ts';
import { checkUnattended } from './unattended.ts';
import { checkWorkdir } from './workdir.ts';

/** Looks at the machine and at each instance. It changes nothing, and runs no model. */
export async function diagnose(entries: InstanceEntry[], env: Environment, service: ServiceState): Promise<Finding[]> {
  const findings = [await checkGit(env), checkTar(env), ...checkService(service)];
  if (entries.length === 0)
    findings.push(warn('instances', 'There is no instance yet.', 'In a clone, run: ccloop init'));
  const logins: Login[] = [];
  for (const entry of entries) {
    const own = await attempt('settings', 'Fix it, then run doctor again.', async () => {
      const { checked, settled } = await loadInstance(entry, env, service);
      const agents = await checkAgents(checked);
      logins.push(...agents.logins);
      const workdir = await attempt('workdir', 'Check WORKDIR in .env.', () => checkWorkdir(checked));
      const access = [...(await checkTracker(checked)), ...(await checkUnattended(checked))];
      const sandbox = await attempt('sandbox', 'Check that /tmp can be written to.', () => checkSandbox(checked));
      return [...settled, ...sandbox, ...workdir, ...access, ...agents.findings];
    });
    findings.push(...own.map((finding) => ({ instance: entry.name, ...finding })));
  }
  return [...findings, ...sharedLogins(logins)];
}

async function loadInstance(entry: InstanceEntry, shell: Environment, service: ServiceState) {
  const { stateDir } = entry;
  const { settings: machine, extraEnv } = loadSettings(stateDir, shell);
  const env = { ...shell, ...extraEnv };
  const { policy, displaced, found } = await policiesOf(stateDir, machine, env).then(
    ({ policy, displaced }) => ({
      policy,
      displaced,
      found: ok('policy', policy ? `${policy.name}, from the ${policy.source}` : 'none'),
    }),
    (error: unknown) => ({
      policy: undefined,
      displaced: undefined,
      found: fail('policy', messageOf(error), 'Check WORKDIR in .env.'),
    }),
  );
  const { settings, warnings } = loadSettings(stateDir, shell, policy, displaced);
  const config = readRegistry(shell);
  const checked: CheckedInstance = {
    ...entry,
    settings,
    env,
    extraEnv,
    config,
    service: service.installed ? service : undefined,
  };
  const ignored = warnings.map((warning) => warn('settings', warning, 'Correct the line, or remove it.'));
  return { checked, settled: [ok('settings', `${stateDir}/.env`), ...ignored, found] };
}

async function checkTracker(checked: CheckedInstance): Promise<Finding[]> {
  const { row, source } = trackerOf(checked.settings);
  return attempt('tracker', `Check ${row.selectedBy} in .env.`, async () => (await row.setup()).check(source, checked));
}

async function checkGit(env: Environment): Promise<Finding> {
  const { stdout } = await runProgram('git', ['--version'], { env, timeoutMs: MINUTE });
  const [major = 0, minor = 0] = /(\d+)\.(\d+)/.exec(stdout)?.slice(1).map(Number) ?? [];
  if (major > 2 || (major === 2 && minor >= 38)) return ok('git', stdout.trim());
  return fail('git', stdout.trim() || 'git was not found.', 'Install git 2.38 or later.');
}

function checkTar(env: Environment): Finding {
  const path = findProgram('tar', env);
  return path ? ok('tar', path) : fail('tar', 'tar was not found, so no backup can be made.', 'Install tar.');
}

function checkService({ manager, answers, installed, running, lingers, argv, path }: ServiceState): Finding[] {
  const install = 'Run: ccloop service install';
  if (!answers) return [warn('service', `${manager} does not answer for this user.`, WITHOUT_SERVICE)];
  if (!installed) return [warn('service', 'No service is installed.', install)];
  const gone = [...argv, 'git', 'tar'].filter((program) => !findProgram(program, { PATH: path }));
  return [
    running ? ok('service', `running under ${manager}`) : warn('service', 'The service is stopped.', install),
    ...gone.map((program) => fail('service PATH', `The service cannot find ${program}.`, install)),
    ...(lingers === false ? [warn('lingering', NO_LINGERING, LINGERING_FIX)] : []),
  ];
}
