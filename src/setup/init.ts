import { existsSync } from 'node:fs';
import { authorOf } from '../config/agent-config.ts';
import { writeAssignment } from '../config/env-file.ts';
import type { Environment } from '../processes/spawn.ts';
import { messageOf, Refusal } from '../text/errors.ts';
import { registerWorker } from '../trackers/board/worker.ts';
import { createLabels, inspectRepository } from '../trackers/github/setup.ts';
import { clientOf } from '../trackers/github/setup-client.ts';
import { inheritedToken, locateToken, type Token, tokenOfGh } from '../trackers/github/token.ts';
import { appendToEnv, cloneSteps, policySteps, registrySteps, type Step, stateSteps } from './init-steps.ts';
import { findTarget, type InitOptions, type Target } from './init-target.ts';
import { otherWarnings, twinWarnings } from './init-warnings.ts';
import { LINGERING_FIX, NO_LINGERING, type ServiceState, WITHOUT_SERVICE } from './service-state.ts';
import { settingsWithoutShell } from './without-shell.ts';

export interface InitContext {
  env: Environment;
  cwd: string;
  print(text: string): void;
  warn(text: string): void;
  /** Shows that slow work goes on. */
  progress<T>(label: string, work: () => Promise<T>): Promise<T>;
  /** True where there is nobody to ask. */
  confirm(question: string): Promise<boolean>;
  service: { status(): Promise<ServiceState>; install(): Promise<void> };
}

/** Makes whatever the instance still lacks. A wrong token or repository is found out before anything is written. */
export async function init(options: InitOptions, context: InitContext): Promise<void> {
  const { env, print } = context;
  const warn = (text: string) => context.warn(`warning: ${text}`);
  const target = await findTarget(options, env, context.cwd);
  const { REPO, BOARD_ROOT, WORKER_ID, WORKDIR } = target.settings;
  print(`Instance ${target.name}: ${REPO ?? `the board in ${BOARD_ROOT}`}, as ${WORKER_ID}, from ${WORKDIR}`);

  const twins = twinWarnings(target, env);
  for (const warning of [...twins, ...(await otherWarnings(target, options, env))]) warn(warning);
  if (twins.length > 0 && !options.dryRun && !(await context.confirm('Make this instance all the same?'))) {
    throw new Refusal('Nothing was changed.');
  }

  const token = REPO && !options.dryRun ? await tokenForInit(target, env) : undefined;
  const trackerSteps = REPO ? await labelSteps(target, REPO, token, warn) : boardSteps(target);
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
    ...stateSteps(target, options, env),
    ...(await policySteps(target, options, env)),
    ...trackerSteps,
    ...(service?.answers ? await tokenSteps(target, env, warn) : []),
    ...registrySteps(target, env),
    ...(service?.answers && !service.installed
      ? [{ does: `install and start the ${service.manager} service`, apply: context.service.install }]
      : []),
  ]);

  if (service?.lingers === false) warn(`${NO_LINGERING} ${LINGERING_FIX}`);
  if (options.dryRun) print('This was a dry run: nothing was changed.');
  else print(`${changes > 0 ? 'Done.' : 'Already set up: nothing was changed.'}\n${nextSteps(target, service)}`);
}

async function tokenForInit({ settings, extraEnv }: Target, env: Environment): Promise<Token> {
  return locateToken(settings, { ...env, ...extraEnv }).catch(() => {
    throw new Error(
      'There is no GitHub token. Export GH_TOKEN or run `gh auth login`, then run init again. To do without GitHub, pass --board.',
    );
  });
}

async function labelSteps(
  target: Target,
  repo: string,
  token: Token | undefined,
  warn: InitContext['warn'],
): Promise<Step[]> {
  if (!token) return [{ does: `create the labels that ${repo} lacks`, apply() {} }];
  const client = clientOf(target.settings, token.value);
  const { login, canPush, missingLabels } = await inspectRepository(client, repo);
  if (!canPush) warn(`${login} may not write to ${repo}. Put a token with write access in .env.`);
  if (missingLabels.length === 0) return [];
  return [
    {
      does: `create the labels ${missingLabels.join(', ')}`,
      apply: async () => void (await createLabels(client, repo)),
    },
  ];
}

function boardSteps({ settings, isRegistered }: Target): Step[] {
  const { BOARD_ROOT, WORKER_ID } = settings;
  if (!BOARD_ROOT || (isRegistered && existsSync(BOARD_ROOT))) return [];
  const worker = authorOf(settings).identity;
  return [{ does: `register ${WORKER_ID} on the board`, apply: () => registerWorker(BOARD_ROOT, worker) }];
}

/** A service does not inherit this shell's variables. */
async function tokenSteps(target: Target, env: Environment, warn: InitContext['warn']): Promise<Step[]> {
  const { stateDir, envText, settings } = target;
  try {
    if (settingsWithoutShell(stateDir, envText, env).GH_TOKEN) return [];
  } catch (error) {
    warn(`The service will not have this shell's variables. ${messageOf(error)}`);
    return [];
  }
  const inherited = settings.GH_TOKEN ?? inheritedToken(env);
  if (!settings.REPO || !inherited || inherited === (await tokenOfGh(settings, env))) return [];
  const apply = () => appendToEnv(target, writeAssignment('GH_TOKEN', inherited));
  return [{ does: "save this shell's GitHub token to .env, where the service can read it", apply }];
}

function nextSteps({ name, settings }: Target, service: ServiceState | undefined): string {
  const lines = [
    settings.REPO
      ? `Label an issue ai-todo, or run: ccloop add ${name} --title "…"`
      : `Queue a task with: ccloop add ${name} --title "…"`,
  ];
  if (!service) lines.push('Start the work with: ccloop supervise');
  else if (!service.answers) lines.push(`No service manager answers, so no service was installed. ${WITHOUT_SERVICE}`);
  else if (service.installed && !service.running)
    lines.push('The service is stopped. Start it with: ccloop service install');
  return [...lines, 'Check the set-up with `ccloop doctor`, and watch with `ccloop ui`.'].join('\n');
}
