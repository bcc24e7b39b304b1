import { chmodSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { hasDefault } from '../config/defaults.ts';
import { writeAssignment } from '../config/env-file.ts';
import { saveOwnPolicy } from '../config/own-policy.ts';
import { updateRegistry } from '../config/registry.ts';
import { ACCOUNT_FILE, POLICY_FILES } from '../config/settings.ts';
import type { Environment } from '../processes/spawn.ts';
import { appendLines, writeText } from '../storage/files.ts';
import { makeHome } from '../storage/home.ts';
import { Refusal } from '../text/errors.ts';
import { trackerOf } from '../trackers/registry.ts';
import { gitLoginOf } from '../trackers/token.ts';
import { withLogin } from '../workspace/login.ts';
import { askGit, clone, keepOutOfGit } from './clone.ts';
import type { InitOptions, Target } from './init-target.ts';
import { ENV_HEADER, policyTemplate } from './templates.ts';

/** One change that init has yet to make. A dry run prints `does`, so that it holds no rule of its own. */
export interface Step {
  does: string;
  apply(): void | Promise<void>;
}

export function cloneSteps({ needsClone, settings }: Target, { cloneUrl }: InitOptions, env: Environment): Step[] {
  if (!needsClone || !cloneUrl) return [];
  const apply = () =>
    clone(cloneUrl, settings.WORKDIR, withLogin(env, gitLoginOf(trackerOf(settings).row.token, settings, env)));
  return [{ does: `clone into ${settings.WORKDIR}`, apply }];
}

export function stateSteps(target: Target, options: InitOptions, env: Environment): Step[] {
  const { stateDir, settings, envText } = target;
  const [envFile, accountFile] = [join(stateDir, '.env'), join(stateDir, ACCOUNT_FILE)];
  const steps: Step[] = [];
  if (target.isNew) {
    const apply = () => {
      makeHome(env);
      mkdirSync(stateDir, { recursive: true, mode: 0o700 });
      writeText(envFile, envText, 0o600);
    };
    steps.push({ does: `write ${envFile}`, apply });
  } else if (isOfDispatcher(target)) {
    steps.push({ does: `adopt ${stateDir}, and keep its .env`, apply: () => chmodSync(envFile, 0o600) });
  }
  const chosen = target.isNew && options.claudeAccount;
  if (!target.isRegistered && !existsSync(accountFile) && (chosen || !hasDefault('CLAUDE_ACCOUNT', env))) {
    const account = chosen || settings.CLAUDE_ACCOUNT.join(',');
    steps.push({ does: `write ${accountFile}`, apply: () => writeText(accountFile, `${account}\n`) });
  }
  return steps;
}

export async function policySteps(target: Target, { baseBranch }: InitOptions, env: Environment): Promise<Step[]> {
  const { WORKDIR } = target.settings;
  // A policy that the user deleted stays deleted.
  if (!target.isRegistered && !(await hasPolicy(WORKDIR, env))) {
    const file = join(WORKDIR, POLICY_FILES[0]);
    const apply = async () => {
      const text = policyTemplate({ BASE_BRANCH: baseBranch });
      writeText(file, text);
      saveOwnPolicy(file, text, target.stateDir);
      await keepOutOfGit(WORKDIR, [POLICY_FILES[0]], env);
    };
    return [{ does: `write ${file}, which git will ignore in this clone`, apply }];
  }
  // The project's policy is not init's to edit, and .env wins over it.
  if (!baseBranch || !target.isNew) return [];
  const line = writeAssignment('BASE_BRANCH', baseBranch);
  return [{ does: `add ${line} to .env`, apply: () => appendToEnv(target, line) }];
}

export function registrySteps({ name, stateDir, isRegistered }: Target, env: Environment): Step[] {
  if (isRegistered) return [];
  const apply = () =>
    updateRegistry(env, (config) => {
      const taken = Object.hasOwn(config.instances, name) && config.instances[name]?.stateDir !== stateDir;
      if (taken) throw new Refusal(`Another instance has just taken the name ${name}. Choose another --instance.`);
      return { ...config, instances: { ...config.instances, [name]: { stateDir } } };
    });
  return [{ does: `register the instance ${name}`, apply }];
}

export function appendToEnv({ stateDir }: Target, ...lines: string[]): void {
  chmodSync(join(stateDir, '.env'), 0o600);
  appendLines(join(stateDir, '.env'), lines);
}

export function isOfDispatcher({ isRegistered, envText, settings }: Target): boolean {
  return !isRegistered && trackerOf(settings).row.hasRemote && !envText.includes(ENV_HEADER);
}

async function hasPolicy(workdir: string, env: Environment): Promise<boolean> {
  if (!existsSync(workdir)) return false;
  if (POLICY_FILES.some((name) => existsSync(join(workdir, name)))) return true;
  for (const commit of ['HEAD', 'origin/HEAD']) {
    if (await askGit(workdir, ['ls-tree', commit, '--', ...POLICY_FILES], env)) return true;
  }
  return false;
}
