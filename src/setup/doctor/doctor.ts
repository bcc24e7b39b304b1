import { type InstanceEntry, readRegistry } from '../../config/registry.ts';
import { loadSettings } from '../../config/settings.ts';
import { workspaceOf } from '../../config/workspace.ts';
import { findProgram } from '../../processes/find-program.ts';
import { type Environment, runProgram } from '../../processes/spawn.ts';
import { serviceEnvironment } from '../../supervisor/service/environment.ts';
import { messageOf } from '../../text/errors.ts';
import { MINUTE } from '../../text/time.ts';
import { trackerOf } from '../../trackers/registry.ts';
import { findToken, gitLoginOf } from '../../trackers/token.ts';
import { policiesOf } from '../policies-of.ts';
import { LINGERING_FIX, NO_LINGERING, type ServiceState, WITHOUT_SERVICE } from '../service-state.ts';
import { checkAgents } from './agents.ts';
import { attempt, type CheckedInstance, type Finding, fail, isFailure, ok, warn } from './finding.ts';
import { type Login, sharedLogins } from './logins.ts';
import { checkSandbox } from './sandbox.ts';
import { checkByTrial } from './trial.ts';
import { checkUnattended } from './unattended.ts';
import { checkWorkdir } from './workdir.ts';

export interface DoctorOptions {
  shell: Environment;
  service: ServiceState;
  /** Also runs each instance's setup and tests on its base. */
  trial?: boolean;
}

/** Looks at the machine and at each instance, as the service would if one is installed. It runs no model. */
export async function diagnose(entries: InstanceEntry[], { shell, service, trial }: DoctorOptions): Promise<Finding[]> {
  const ofService = await serviceEnvironment(shell);
  const env = service.installed ? ofService.env : shell;
  const findings = [await checkGit(shell), checkTar(shell), ...checkService(service)];
  if (entries.length === 0)
    findings.push(warn('instances', 'There is no instance yet.', 'In a clone, run: ccloop init'));
  const logins: Login[] = [];
  for (const entry of entries) {
    const fix = service.installed
      ? "Fix it. The service has none of this shell's variables."
      : 'Fix it, then run doctor again.';
    const own = await attempt('settings', fix, async () => {
      const { checked, settled } = await loadInstance(entry, env, shell, service);
      const sandbox = await attempt('sandbox', 'Check that /tmp can be written to.', () => checkSandbox(checked));
      const agents = await checkAgents(checked, { sandboxWorks: !sandbox.some(isFailure) });
      logins.push(...agents.logins);
      const workdir = await attempt('workdir', 'Check WORKDIR in .env.', () => checkWorkdir(checked));
      const access = [...(await checkTracker(checked)), ...(await checkUnattended(checked, ofService))];
      const found = [...settled, ...sandbox, ...workdir, ...access, ...agents.findings];
      return trial ? [...found, ...(await checkByTrial(checked, env, found.some(isFailure)))] : found;
    });
    findings.push(...own.map((finding) => ({ instance: entry.name, ...finding })));
  }
  return [...findings, ...sharedLogins(logins)];
}

async function loadInstance(entry: InstanceEntry, outer: Environment, shell: Environment, service: ServiceState) {
  const { stateDir } = entry;
  const { settings: machine, extraEnv } = loadSettings(stateDir, outer);
  const env = { ...outer, ...extraEnv };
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
  const { settings, warnings } = loadSettings(stateDir, outer, policy, displaced);
  const config = readRegistry(shell);
  const workspace = workspaceOf(stateDir, settings, env);
  const source = trackerOf(settings).row.token;
  // The tracker's check says so if there is none.
  const token = source && (await findToken(source, settings, env).catch(() => undefined));
  workspace.logIn(gitLoginOf(source, settings, env, token?.value));
  const checked: CheckedInstance = {
    ...entry,
    settings,
    env,
    shell,
    workspace,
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
