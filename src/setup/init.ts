import { authorOf } from '../config/agent-config.ts';
import { writeAssignment } from '../config/env-file.ts';
import type { Environment } from '../processes/spawn.ts';
import { serviceEnvironment } from '../supervisor/service/environment.ts';
import { messageOf, Refusal } from '../text/errors.ts';
import { trackerOf } from '../trackers/registry.ts';
import { planAdoption } from './dispatcher-adoption.ts';
import { diagnose } from './doctor/doctor.ts';
import type { Finding } from './doctor/finding.ts';
import { offerAccounts } from './init-accounts.ts';
import { appendToEnv, cloneSteps, policySteps, registrySteps, type Step, stateSteps } from './init-steps.ts';
import { findTarget, type InitOptions, type Target } from './init-target.ts';
import { otherWarnings, twinWarnings, unusedPolicyWarnings } from './init-warnings.ts';
import { LINGERING_FIX, NO_LINGERING, type ServiceState, WITHOUT_SERVICE } from './service-state.ts';
import { tokenFromShell } from './without-shell.ts';

export interface InitContext {
  env: Environment;
  cwd: string;
  print(text: string): void;
  warn(text: string): void;
  printFindings(findings: Finding[]): void;
  /** Shows that slow work goes on. */
  progress<T>(label: string, work: () => Promise<T>): Promise<T>;
  /** True where there is nobody to ask. */
  confirm(question: string): Promise<boolean>;
  /** Nothing where there is nobody to ask. */
  ask(question: string): Promise<string | undefined>;
  service: { status(): Promise<ServiceState>; install(): Promise<void> };
}

/** Makes whatever the instance still lacks. A wrong token or repository is found out before anything is written. */
export async function init(options: InitOptions, context: InitContext): Promise<void> {
  const { env, print } = context;
  const warn = (text: string) => context.warn(`warning: ${text}`);
  const target = await findTarget(options, env, context.cwd);
  const { WORKER_ID, WORKDIR } = target.settings;
  const { row, source } = trackerOf(target.settings);
  print(`Instance ${target.name}: ${row.describe(source)}, as ${WORKER_ID}, from ${WORKDIR}`);

  const doubts = [...twinWarnings(target, env), ...unusedPolicyWarnings(target, options.workdir ?? context.cwd)];
  for (const warning of [...doubts, ...(await otherWarnings(target, options, env))]) warn(warning);
  if (
    doubts.length > 0 &&
    !target.isRegistered &&
    !options.dryRun &&
    !(await context.confirm('Make this instance all the same?'))
  ) {
    throw new Refusal('Nothing was changed.');
  }

  const claudeAccount = (await offerAccounts(target, options, context)) ?? options.claudeAccount;

  const { initSteps, howToQueue } = await row.setup();
  const forTracker = {
    target,
    worker: authorOf(target.settings).identity,
    env: { ...env, ...target.extraEnv },
    dryRun: Boolean(options.dryRun),
    warn,
  };
  const trackerSteps = await initSteps(source, forTracker);
  const adoption = await planAdoption(forTracker);
  for (const line of adoption.found) print(line);
  const service = options.service ? await context.service.status() : undefined;

  let changes = 0;
  const perform = async (steps: Step[]) => {
    for (const { does, apply } of steps) {
      print(`  ${options.dryRun ? 'would ' : ''}${does}`);
      if (!options.dryRun) await context.progress('  working', async () => apply());
      changes++;
    }
  };
  await perform(cloneSteps(target, options, env));
  await perform([
    ...stateSteps(target, { ...options, claudeAccount }, env),
    ...(await policySteps(target, options, env)),
    ...trackerSteps,
    ...adoption.steps,
    ...(service?.answers ? await tokenSteps(target, env, warn) : []),
    ...registrySteps(target, env),
    ...(service?.answers && !service.installed
      ? [{ does: `install and start the ${service.manager} service`, apply: context.service.install }]
      : []),
  ]);

  if (options.dryRun) {
    if (service?.lingers === false) warn(`${NO_LINGERING} ${LINGERING_FIX}`);
    return print('This was a dry run: nothing was changed.');
  }
  print(`${changes > 0 ? 'Done.' : 'Already set up: nothing was changed.'}\n${nextSteps(target, howToQueue, service)}`);

  const { name, stateDir } = target;
  const findings = await context.progress('Checking the set-up', async () =>
    diagnose([{ name, stateDir }], { shell: env, service: await context.service.status() }),
  );
  // What there is to say of the service has been said.
  context.printFindings(findings.filter(({ check, status }) => status !== 'ok' && check !== 'service'));
}

/** A service does not inherit this shell's variables. */
async function tokenSteps(target: Target, env: Environment, warn: InitContext['warn']): Promise<Step[]> {
  try {
    const token = tokenFromShell(target, env, (await serviceEnvironment(env)).env);
    if (!token || token.value === (await token.source.program?.token(target.settings, env))) return [];
    const apply = () => appendToEnv(target, writeAssignment(token.source.setting, token.value));
    const { name } = trackerOf(target.settings).row;
    return [{ does: `save this shell's ${name} token to .env, where the service can read it`, apply }];
  } catch (error) {
    warn(`The service will not have this shell's variables. ${messageOf(error)}`);
    return [];
  }
}

function nextSteps({ name }: Target, howToQueue: string, service: ServiceState | undefined): string {
  const lines = [`${howToQueue}: ccloop add ${name} --title "…"`];
  if (!service) lines.push('Start the work with: ccloop supervise');
  else if (!service.answers) lines.push(`No service manager answers, so no service was installed. ${WITHOUT_SERVICE}`);
  else if (service.installed && !service.running)
    lines.push('The service is stopped. Start it with: ccloop service install');
  return [...lines, 'Try the setup and tests with `ccloop doctor --trial`, and watch with `ccloop ui`.'].join('\n');
}
