import { join } from 'node:path';
import { parseSettings } from '../config/settings.ts';
import { command } from '../config/value-types.ts';
import { findProgram } from '../processes/find-program.ts';
import type { Environment } from '../processes/spawn.ts';
import { isSameFolder } from '../storage/paths.ts';
import { shellWord } from '../text/shell-word.ts';
import { askGit, originOf } from './clone.ts';
import { hasOldCronEntry, OLD_CRON_ENTRY, OLD_CRON_FIX, oldWorkers } from './dispatcher.ts';
import { type InitOptions, sameRepository, type Target } from './init-target.ts';
import { policyOf } from './policy-of.ts';

/** Why a new instance may be one too many. */
export function twinWarnings({ settings, others, stateDir, isRegistered }: Target, env: Environment): string[] {
  const { REPO, WORKER_ID } = settings;
  if (isRegistered || !REPO) return [];
  const twins = others.filter(
    (other) => sameRepository(other.settings?.REPO, REPO) && other.settings?.WORKER_ID === WORKER_ID,
  );
  const unadopted = oldWorkers(env).filter(
    (old) =>
      sameRepository(old.settings?.REPO, REPO) &&
      ![{ stateDir }, ...others].some((entry) => isSameFolder(entry.stateDir, old.stateDir)),
  );
  return [
    ...twins.map(
      ({ name }) =>
        `The instance ${name} already works on ${REPO} as ${WORKER_ID}. A second one needs its own --worker-id, or each takes the other's claims for its own.`,
    ),
    ...unadopted.map(
      (old) =>
        `An AI Dispatcher worker already works on ${REPO}. To take it over instead, run: ccloop init --state-dir ${shellWord(old.stateDir)}`,
    ),
  ];
}

export async function otherWarnings(target: Target, options: InitOptions, env: Environment): Promise<string[]> {
  const { settings, stateDir } = target;
  const [program = ''] = settings.CLAUDE_CMD;
  const warnings = [
    ...target.warnings,
    ...overruledName(target, options),
    ...overruledOptions(target, options, env),
    ...(await overruledBase(target, options, env)),
    ...(await cloneWarnings(target, options, env)),
  ];
  if (!findProgram(program, { ...env, ...target.extraEnv })) {
    warnings.push(
      `The agent's command ${program} was not found. Install it, or set CLAUDE_CMD in ${join(stateDir, '.env')}.`,
    );
  }
  if (await hasOldCronEntry(stateDir, env)) warnings.push(`${OLD_CRON_ENTRY} ${OLD_CRON_FIX}`);
  return warnings;
}

async function cloneWarnings(target: Target, { board }: InitOptions, env: Environment): Promise<string[]> {
  const { WORKDIR, REPO } = target.settings;
  if (target.needsClone || !target.isNew) return [];
  const warnings: string[] = [];
  if (!(await askGit(WORKDIR, ['rev-parse', '--verify', '--quiet', 'HEAD'], env))) {
    warnings.push(`${WORKDIR} has no commit yet, and work needs one to start from.`);
  }
  if (!REPO && !board && (await originOf(WORKDIR, env))) {
    warnings.push('origin is not on github.com, so tasks live on a file board. GitHub Enterprise needs --api-url.');
  }
  return warnings;
}

function overruledName({ name }: Target, { instance }: InitOptions): string[] {
  if (!instance || instance === name) return [];
  return [`--instance is ignored: this state dir is ${name}. To rename it, first run: ccloop instances remove ${name}`];
}

function overruledOptions({ settings, stateDir, isNew }: Target, options: InitOptions, env: Environment): string[] {
  if (isNew) return [];
  const { workerCmd, workdir, claudeAccount } = options;
  const pairs: [flag: string, wanted: string | undefined, kept: string][] = [
    ['--worker-id', options.workerId, settings.WORKER_ID],
    ['--workdir', workdir && isSameFolder(workdir, settings.WORKDIR) ? undefined : workdir, settings.WORKDIR],
    ['--api-url', options.apiUrl?.replace(/\/$/, ''), settings.GITHUB_API_URL],
    ['--claude-account', claudeAccount, settings.CLAUDE_ACCOUNT.join(',')],
    [
      '--worker-cmd',
      workerCmd && command(workerCmd, { variables: env, literal: false, folder: stateDir })?.join(' '),
      settings.CLAUDE_CMD.join(' '),
    ],
  ];
  return pairs
    .filter(([, wanted, kept]) => wanted && wanted !== kept)
    .map(
      ([flag, , kept]) =>
        `${flag} is ignored: this instance keeps ${kept}. Edit its files in ${stateDir}, or pass a new --instance.`,
    );
}

async function overruledBase(target: Target, { baseBranch }: InitOptions, env: Environment): Promise<string[]> {
  const { stateDir, settings, envText } = target;
  if (!baseBranch || target.isNew || target.needsClone) return [];
  const policy = await policyOf(stateDir, settings, { ...env, ...target.extraEnv });
  const kept = parseSettings(stateDir, envText, env, policy).settings.BASE_BRANCH;
  const goesIntoNewPolicy = !kept && !policy && !target.isRegistered;
  if (kept === baseBranch || goesIntoNewPolicy) return [];
  const fix = `Set BASE_BRANCH in the policy or in ${join(stateDir, '.env')}.`;
  return [`--base-branch is ignored: this instance keeps ${kept ?? 'the default branch'}. ${fix}`];
}
