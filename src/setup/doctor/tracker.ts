import { existsSync } from 'node:fs';
import { shellWord } from '../../text/shell-word.ts';
import { inspectRepository } from '../../trackers/github/setup.ts';
import { clientOf } from '../../trackers/github/setup-client.ts';
import { locateToken } from '../../trackers/github/token.ts';
import { attempt, type CheckedInstance, type Finding, fail, ok, warn } from './finding.ts';

export async function checkTracker(checked: CheckedInstance): Promise<Finding[]> {
  const { REPO, BOARD_ROOT = '' } = checked.settings;
  if (REPO)
    return attempt('token', 'Check GH_TOKEN, REPO and GITHUB_API_URL in .env.', () => checkGitHub(checked, REPO));
  return [
    existsSync(BOARD_ROOT) ? ok('board', BOARD_ROOT) : fail('board', `${BOARD_ROOT} is missing.`, initAgain(checked)),
  ];
}

async function checkGitHub(checked: CheckedInstance, repo: string): Promise<Finding[]> {
  const { settings, env } = checked;
  const token = await locateToken(settings, env);
  const { login, canPush, missingLabels, checksReadable } = await inspectRepository(
    clientOf(settings, token.value),
    repo,
  );
  const findings = [
    ok('token', `${login}, from ${token.source}`),
    canPush
      ? ok('permissions', `may write to ${repo}`)
      : fail(
          'permissions',
          `${login} may not write to ${repo}.`,
          'Use a token that may write contents, issues and pull requests.',
        ),
    missingLabels.length === 0
      ? ok('labels', 'all there')
      : fail('labels', `${repo} lacks ${missingLabels.join(', ')}.`, initAgain(checked)),
  ];
  if (settings.FIX_FAILING_CHECKS && !checksReadable) {
    const fix = 'Use a token that may read checks, or set FIX_FAILING_CHECKS=false.';
    findings.push(warn('permissions', 'The token may not read checks, so failing ones go unfixed.', fix));
  }
  return findings;
}

function initAgain({ stateDir }: CheckedInstance): string {
  return `Run: ccloop init --state-dir ${shellWord(stateDir)}`;
}
