import { MINUTE } from '../../text/time.ts';
import { isSameTracker, trackerOf, trackerSettingsOf } from '../../trackers/registry.ts';
import { local, quotable } from '../../workspace/git.ts';
import { PUSH_FIX, pushProblem } from '../../workspace/push.ts';
import { originOf } from '../clone.ts';
import { type CheckedInstance, type Finding, fail, ok } from './finding.ts';

/** No task has this number, so the branch is new. */
const TRIAL_BRANCH = 'ai/issue-0';

export async function checkRemote(checked: CheckedInstance): Promise<Finding[]> {
  const { BASE_BRANCH } = checked.settings;
  const clone = await checked.workspace.clone();
  const { git, remote } = clone;
  const args = ['ls-remote', remote ?? '.', BASE_BRANCH ? local(BASE_BRANCH) : 'HEAD', local('ai')];
  const { ok: answered, stdout, stderr } = await git.attempt(args, { timeoutMs: MINUTE });
  if (!answered) {
    const fix = 'Make `git fetch origin` work there without a prompt: with the token over HTTPS, or with an SSH key.';
    return [fail('origin', quotable(stderr), fix)];
  }
  if (stdout.includes(`\t${local('ai')}\n`))
    return [fail('push', `git cannot make ${TRIAL_BRANCH} beside a branch named ai.`, 'Rename that branch.')];

  const base = BASE_BRANCH ?? 'the default branch';
  if (!stdout) {
    await clone.requireCommits();
    return [fail('base branch', `${base} does not exist.`, 'Correct BASE_BRANCH.')];
  }
  if (!remote) return [ok('base branch', base)];
  const refused = await pushProblem(clone, 'HEAD', TRIAL_BRANCH);
  const push = refused ? fail('push', refused, PUSH_FIX) : ok('push', `a dry run of ${TRIAL_BRANCH} is accepted`);
  return [ok('base branch', base), push, ...(await checkSameRepository(checked))];
}

/** A branch that is pushed to a fork makes no pull request in the repository that has the issues. */
async function checkSameRepository({ settings, env }: CheckedInstance): Promise<Finding[]> {
  const { row, source } = trackerOf(settings);
  const flags = Object.fromEntries(
    Object.entries(trackerSettingsOf(settings)).map(([name, value]) => [
      name,
      value === undefined ? value : String(value),
    ]),
  );
  const atOrigin = row.sourceOfOrigin((await originOf(settings.WORKDIR, env)) ?? '', flags);
  if (!atOrigin || isSameTracker({ row, source }, { row, source: atOrigin })) return [];
  const fix = `Correct ${row.selectedBy} in .env, or run: git remote set-url origin ADDRESS`;
  return [fail('origin', `Branches go to ${atOrigin}, but the tasks are in ${source}.`, fix)];
}
