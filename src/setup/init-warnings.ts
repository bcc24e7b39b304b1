import { join } from 'node:path';
import type { KnownInstance } from '../config/read-instance.ts';
import { parseSettings, type Settings } from '../config/settings.ts';
import { command } from '../config/value-types.ts';
import { findProgram } from '../processes/find-program.ts';
import type { Environment } from '../processes/spawn.ts';
import { isSameFolder } from '../storage/paths.ts';
import { shellWord } from '../text/shell-word.ts';
import { FALLBACK, isSameTracker, trackerOf } from '../trackers/registry.ts';
import { askGit, originOf } from './clone.ts';
import { hasOldCronEntry, OLD_CRON_ENTRY, OLD_CRON_FIX, oldWorkers } from './dispatcher.ts';
import type { InitOptions, Target } from './init-target.ts';
import { chosenBy } from './init-tracker.ts';
import { policiesOf } from './policies-of.ts';
import { policiesIn, subfoldersUpFrom, unusedPolicy } from './subfolders.ts';

/** Why a new instance may be one too many. */
export function twinWarnings({ settings, others, stateDir, isRegistered }: Target, env: Environment): string[] {
  const { WORKER_ID } = settings;
  const tracker = trackerOf(settings);
  if (isRegistered || !tracker.row.hasRemote) return [];
  const hasSameTasks = (other: KnownInstance) => other.settings && isSameTracker(trackerOf(other.settings), tracker);
  const twins = others.filter((other) => hasSameTasks(other) && other.settings?.WORKER_ID === WORKER_ID);
  const unadopted = oldWorkers(env).filter(
    (old) =>
      hasSameTasks(old) && ![{ stateDir }, ...others].some((entry) => isSameFolder(entry.stateDir, old.stateDir)),
  );
  return [
    ...twins.map(
      ({ name }) =>
        `The instance ${name} already works on ${tracker.source} as ${WORKER_ID}. A second one needs its own --worker-id, or each takes the other's claims for its own.`,
    ),
    ...unadopted.map(
      (old) =>
        `An AI Dispatcher worker already works on ${tracker.source}. To take it over instead, run: ccloop init --state-dir ${shellWord(old.stateDir)}`,
    ),
  ];
}

/** The policies that the user may have meant, by calling init for a subfolder. */
export function unusedPolicyWarnings({ settings, stateDir }: Target, folder: string): string[] {
  return policiesIn(subfoldersUpFrom(folder, settings.WORKDIR), settings.WORKDIR)
    .map((file) => unusedPolicy(file, stateDir))
    .map(({ detail, fix }) => `${detail} ${fix}`);
}

export async function otherWarnings(target: Target, options: InitOptions, env: Environment): Promise<string[]> {
  const { settings, stateDir } = target;
  const [program = ''] = settings.CLAUDE_CMD;
  const warnings = [
    ...target.warnings,
    ...subfolderWarnings(target, options),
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

async function cloneWarnings(target: Target, { trackerFlags }: InitOptions, env: Environment): Promise<string[]> {
  const { WORKDIR } = target.settings;
  if (target.needsClone || !target.isNew) return [];
  const warnings: string[] = [];
  if (!(await askGit(WORKDIR, ['rev-parse', '--verify', '--quiet', 'HEAD'], env))) {
    warnings.push(`${WORKDIR} has no commit yet, and work needs one to start from.`);
  }
  const fellBack = trackerOf(target.settings).row === FALLBACK.row && chosenBy(trackerFlags).length === 0;
  if (fellBack && (await originOf(WORKDIR, env))) warnings.push(FALLBACK.warning);
  return warnings;
}

function subfolderWarnings({ settings: { WORKDIR } }: Target, { workdir }: InitOptions): string[] {
  const [subfolder] = workdir ? subfoldersUpFrom(workdir, WORKDIR) : [];
  return subfolder ? [`${subfolder} is part of a repository, and ccloop works on all of it, from ${WORKDIR}.`] : [];
}

function overruledName({ name }: Target, { instance }: InitOptions): string[] {
  if (!instance || instance === name) return [];
  return [`--instance is ignored: this state dir is ${name}. To rename it, first run: ccloop instances remove ${name}`];
}

type Pair = [flag: string, wanted: string | undefined, kept: string];

function overruledOptions({ settings, stateDir, isNew }: Target, options: InitOptions, env: Environment): string[] {
  if (isNew) return [];
  const { workerCmd, workdir, claudeAccount } = options;
  const isThisClone =
    workdir && (isSameFolder(workdir, settings.WORKDIR) || subfoldersUpFrom(workdir, settings.WORKDIR).length > 0);
  const pairs: Pair[] = [
    ['--worker-id', options.workerId, settings.WORKER_ID],
    ['--workdir', isThisClone ? undefined : workdir, settings.WORKDIR],
    ...trackerPairs(settings, options),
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

/** A flag that chooses another tracker is refused, and so needs no warning. */
function trackerPairs(settings: Settings, { trackerFlags }: InitOptions): Pair[] {
  const kept: Record<string, unknown> = settings;
  const { flags, selectedBy } = trackerOf(settings).row;
  return flags
    .filter(({ setting }) => setting !== selectedBy)
    .map(({ usage, setting }) => [usage.replace(/ .*/, ''), trackerFlags[setting]?.toString(), String(kept[setting])]);
}

async function overruledBase(target: Target, { baseBranch }: InitOptions, env: Environment): Promise<string[]> {
  const { stateDir, settings, envText } = target;
  if (!baseBranch || target.isNew || target.needsClone) return [];
  const { policy, displaced } = await policiesOf(stateDir, settings, { ...env, ...target.extraEnv });
  const kept = parseSettings(stateDir, envText, env, policy, displaced).settings.BASE_BRANCH;
  const goesIntoNewPolicy = !kept && !policy && !target.isRegistered;
  if (kept === baseBranch || goesIntoNewPolicy) return [];
  const fix = `Set BASE_BRANCH in the policy or in ${join(stateDir, '.env')}.`;
  return [`--base-branch is ignored: this instance keeps ${kept ?? 'the default branch'}. ${fix}`];
}
