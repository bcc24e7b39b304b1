import type { Settings } from '../../config/settings.ts';
import type { Environment } from '../../processes/spawn.ts';
import type { CheckedInstance, Finding } from '../../setup/doctor/finding.ts';
import type { Step } from '../../setup/init-steps.ts';
import { messageOf } from '../../text/errors.ts';
import { shellWord } from '../../text/shell-word.ts';
import type { TrackerInit, TrackerSetup } from '../row.ts';
import { findToken, type Token } from '../token.ts';
import { Budgets } from './budget.ts';
import { GitHubClient } from './client.ts';
import { createLabels, inspectRepository } from './setup.ts';
import { issuesInFlight } from './take-over.ts';
import { TOKEN_SOURCE } from './token.ts';

const NO_TOKEN =
  'There is no GitHub token. Export GH_TOKEN or run `gh auth login`, then run init again. To do without GitHub, pass --board.';

export const setup: TrackerSetup = {
  initSteps: labelSteps,
  inFlight: issuesInFlight,
  howToQueue: 'Label an issue ai-todo, or run',
  check: (repo, checked) =>
    checkAccess(repo, checked).catch((error: unknown) => [
      {
        check: 'token',
        status: 'fail',
        detail: messageOf(error),
        fix: 'Check GH_TOKEN, REPO and GITHUB_API_URL in .env.',
      },
    ]),
};

async function labelSteps(repo: string, { target: { settings }, env, dryRun, warn }: TrackerInit): Promise<Step[]> {
  if (dryRun) return [{ does: `create the labels that ${repo} lacks`, apply() {} }];
  const client = clientOf(settings, await findToken({ ...TOKEN_SOURCE, missing: NO_TOKEN }, settings, env), env);
  const { login, canPush, missingLabels } = await inspectRepository(client, repo);
  if (!canPush) warn(`${login} may not write to ${repo}. Put a token with write access in .env.`);
  if (missingLabels.length === 0) return [];
  const apply = async () => void (await createLabels(client, repo));
  return [{ does: `create the labels ${missingLabels.join(', ')}`, apply }];
}

async function checkAccess(repo: string, { settings, env, stateDir }: CheckedInstance): Promise<Finding[]> {
  const token = await findToken(TOKEN_SOURCE, settings, env);
  const { login, canPush, missingLabels, checksReadable } = await inspectRepository(
    clientOf(settings, token, env),
    repo,
  );
  const findings: Finding[] = [{ check: 'token', status: 'ok', detail: `${login}, from ${token.foundIn}` }];
  if (canPush) {
    findings.push({ check: 'permissions', status: 'ok', detail: `may write to ${repo}` });
  } else {
    const fix = 'Use a token that may write contents, issues and pull requests.';
    findings.push({ check: 'permissions', status: 'fail', detail: `${login} may not write to ${repo}.`, fix });
  }
  if (missingLabels.length === 0) {
    findings.push({ check: 'labels', status: 'ok', detail: 'all there' });
  } else {
    const fix = `Run: ccloop init --state-dir ${shellWord(stateDir)}`;
    findings.push({ check: 'labels', status: 'fail', detail: `${repo} lacks ${missingLabels.join(', ')}.`, fix });
  }
  if (settings.FIX_FAILING_CHECKS && !checksReadable) {
    const detail = 'The token may not read checks, so failing ones go unfixed.';
    const fix = 'Use a token that may read checks, or set FIX_FAILING_CHECKS=false.';
    findings.push({ check: 'permissions', status: 'warn', detail, fix });
  }
  return findings;
}

/** For the few requests of one command. */
function clientOf(settings: Settings, token: Token, env: Environment): GitHubClient {
  return new GitHubClient({ apiUrl: settings.GITHUB_API_URL, token: token.value, budgets: new Budgets(), env });
}
