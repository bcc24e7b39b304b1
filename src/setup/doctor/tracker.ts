import { existsSync } from 'node:fs';
import { shellWord } from '../../text/shell-word.ts';
import { inspectRepository } from '../../trackers/github/setup.ts';
import { clientOf } from '../../trackers/github/setup-client.ts';
import { locateToken } from '../../trackers/github/token.ts';
import { attempt, type Finding, fail, ok, type Patient, warn } from './finding.ts';

export async function checkTracker(patient: Patient): Promise<Finding[]> {
  const { REPO, BOARD_ROOT = '' } = patient.settings;
  if (REPO)
    return attempt('token', 'Check GH_TOKEN, REPO and GITHUB_API_URL in .env.', () => checkGitHub(patient, REPO));
  return [
    existsSync(BOARD_ROOT) ? ok('board', BOARD_ROOT) : fail('board', `${BOARD_ROOT} is missing.`, initAgain(patient)),
  ];
}

async function checkGitHub(patient: Patient, repo: string): Promise<Finding[]> {
  const { settings, env } = patient;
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
      : fail('labels', `${repo} lacks ${missingLabels.join(', ')}.`, initAgain(patient)),
  ];
  if (settings.FIX_FAILING_CHECKS && !checksReadable) {
    const fix = 'Use a token that may read checks, or set FIX_FAILING_CHECKS=false.';
    findings.push(warn('permissions', 'The token may not read checks, so failing ones go unmended.', fix));
  }
  return findings;
}

function initAgain({ stateDir }: Patient): string {
  return `Run: ccloop init --state-dir ${shellWord(stateDir)}`;
}
