import { promptFileProblem } from '../../config/prompt-file.ts';
import { POLICY_FILES } from '../../config/settings.ts';
import { freeDiskMb } from '../../storage/files.ts';
import { askGit } from '../clone.ts';
import { hasOldCronEntry, OLD_CRON_ENTRY, OLD_CRON_FIX } from '../dispatcher.ts';
import { unusedPolicy } from '../subfolders.ts';
import { attempt, type CheckedInstance, type Finding, fail, ok, warn } from './finding.ts';
import { checkIgnoredFiles } from './ignored-files.ts';
import { checkRemote } from './remote.ts';

export async function checkWorkdir(checked: CheckedInstance): Promise<Finding[]> {
  const { settings, env, stateDir } = checked;
  const { WORKDIR } = settings;
  if (!(await askGit(WORKDIR, ['rev-parse', '--verify', '--quiet', 'HEAD'], env))) {
    return (await askGit(WORKDIR, ['rev-parse', '--git-dir'], env))
      ? [
          fail(
            'workdir',
            `${WORKDIR} has no commits.`,
            'Make a first one, such as a README, and push it; or pull if there is one.',
          ),
        ]
      : [fail('workdir', `${WORKDIR} is not a git clone.`, 'Clone it, or correct WORKDIR in .env.')];
  }
  return [
    ok('workdir', WORKDIR),
    await checkIdentity(checked),
    ...(await attempt('origin', 'Check the remote origin of WORKDIR.', () => checkRemote(checked))),
    ...(await checkFiles(checked)),
    ...(await attempt('ignored files', 'Check COPY_FILES and .worktreeinclude.', () => checkIgnoredFiles(checked))),
    ...checkPolicy(checked),
    ...(await checkPromptFile(checked)),
    ...(await checkSubfolderPolicies(checked)),
    checkDisk(checked),
    ...((await hasOldCronEntry(stateDir, env)) ? [warn('cron', OLD_CRON_ENTRY, OLD_CRON_FIX)] : []),
  ];
}

async function checkIdentity({ settings, env }: CheckedInstance): Promise<Finding> {
  const author = await askGit(settings.WORKDIR, ['-c', 'user.useConfigOnly=true', 'var', 'GIT_AUTHOR_IDENT'], env);
  if (author) return ok('git identity', author.replace(/>.*/, '>'));
  const fix = 'Run: git config --global user.name NAME && git config --global user.email EMAIL';
  return warn('git identity', "git has no name and e-mail, so commits carry ccloop's own.", fix);
}

async function checkFiles({ workspace }: CheckedInstance): Promise<Finding[]> {
  const problem = await workspace.problem();
  const [cause = '', ...fix] = problem?.split('; ') ?? [];
  return problem ? [fail('checkout', `${capitalised(cause)}.`, `${capitalised(fix.join('; '))}.`)] : [];
}

function capitalised(text: string): string {
  return text.startsWith('git') ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

function checkPolicy({ settings }: CheckedInstance): Finding[] {
  const { TEST_COMMAND, SETUP_COMMAND } = settings;
  const findings: Finding[] = [];
  if (TEST_COMMAND && !SETUP_COMMAND) {
    const detail = 'TEST_COMMAND runs in a new checkout, where no dependencies are installed.';
    findings.push(warn('setup command', detail, 'Set SETUP_COMMAND in the policy, such as SETUP_COMMAND="npm ci".'));
  }
  return findings;
}

async function checkPromptFile({ settings, workspace }: CheckedInstance): Promise<Finding[]> {
  const problem = await promptFileProblem({ settings, workspace });
  return problem ? [fail('prompt file', problem, 'Fix the file or PROMPT_APPEND_FILE. Work is held until then.')] : [];
}

/** Once a test command is set, the user has found the policy that counts. */
async function checkSubfolderPolicies({ settings, stateDir, env }: CheckedInstance): Promise<Finding[]> {
  if (settings.TEST_COMMAND) return [];
  const patterns = POLICY_FILES.map((name) => `*/${name}`);
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...patterns];
  const files = (await askGit(settings.WORKDIR, args, env))?.split('\0').filter(Boolean) ?? [];
  return files.map((file) => unusedPolicy(file, stateDir)).map(({ detail, fix }) => warn('policy', detail, fix));
}

function checkDisk({ stateDir, settings, config }: CheckedInstance): Finding {
  const freeMb = Math.floor(freeDiskMb([stateDir, settings.WORKDIR]));
  if (freeMb >= config.minFreeDiskMb) return ok('disk', `${freeMb} MB free`);
  const fix = `Free some space, or lower minFreeDiskMb (${config.minFreeDiskMb}) in config.json.`;
  return fail('disk', `Only ${freeMb} MB is free, so new work is held back.`, fix);
}
