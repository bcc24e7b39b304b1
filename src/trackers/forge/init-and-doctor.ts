import type { Settings } from '../../config/settings.ts';
import type { Environment } from '../../processes/spawn.ts';
import type { CheckedInstance, Finding } from '../../setup/doctor/finding.ts';
import type { Step } from '../../setup/init-steps.ts';
import { messageOf } from '../../text/errors.ts';
import { shellWord } from '../../text/shell-word.ts';
import type { TrackerInit, TrackerSetup } from '../row.ts';
import { findToken, type Token, type TokenSource } from '../token.ts';
import { Budgets } from './budget.ts';
import { ForgeClient } from './client.ts';
import type { Forge } from './forge.ts';
import { stateLabel } from './labels.ts';
import { createLabels, creationProblem, inspectRepository } from './setup.ts';

/** A forge, as `init` and `doctor` reach it. */
export interface ForgeAccess {
  forge: Forge;
  tokens: TokenSource;
  /** What `init` says if it finds no token. */
  noToken: string;
}

export function forgeSetup(access: ForgeAccess): TrackerSetup {
  const names = access.forge.api.settings;
  const fix = `Check ${names.token}, ${names.repo} and ${names.url} in .env.`;
  return {
    initSteps: (repo, init) => labelSteps(access, repo, init),
    howToQueue: 'Label an issue ai-todo, or run',
    check: (repo, checked) =>
      checkAccess(access, repo, checked).catch((error: unknown) => [
        { check: 'token', status: 'fail', detail: messageOf(error), fix },
      ]),
  };
}

async function labelSteps(
  { forge, tokens, noToken }: ForgeAccess,
  repo: string,
  { target: { settings }, env, dryRun, warn }: TrackerInit,
): Promise<Step[]> {
  if (dryRun) return [{ does: `create the labels that ${repo} lacks`, apply() {} }];
  const client = clientOf(forge, settings, await findToken({ ...tokens, missing: noToken }, settings, env), env);
  const { login, canPush, missingLabels } = await inspectRepository(client, repo);
  if (!canPush) warn(`${login} may not write to ${repo}. Put a token with write access in .env.`);
  if (missingLabels.length === 0) return [];
  const apply = async () => void (await createLabels(client, repo));
  return [{ does: `create the labels ${missingLabels.join(', ')}`, apply }];
}

async function checkAccess(
  { forge, tokens }: ForgeAccess,
  repo: string,
  { settings, env, stateDir }: CheckedInstance,
): Promise<Finding[]> {
  const token = await findToken(tokens, settings, env);
  const client = clientOf(forge, settings, token, env);
  const { name, settings: names } = forge.api;
  const other = await forge.otherKind?.(client);
  if (other) {
    const fix = `Correct ${names.url} in .env, or make an instance for that tracker: ccloop init --help`;
    return [{ check: 'tracker', status: 'fail', detail: `${client.apiUrl} is ${other}, not ${name}.`, fix }];
  }
  const { login, canPush, missingLabels, defaultBranch } = await inspectRepository(client, repo);
  const findings: Finding[] = [{ check: 'token', status: 'ok', detail: `${login}, from ${token.foundIn}` }];
  const problem = canPush
    ? ((await creationProblem(client, repo, 'issues')) ?? (await creationProblem(client, repo, 'pulls')))
    : `${login} may not write to ${repo}.`;
  if (!problem) {
    findings.push({ check: 'permissions', status: 'ok', detail: `may write to ${repo}` });
  } else {
    const fix = 'Use a token that may write contents, issues and pull requests.';
    findings.push({ check: 'permissions', status: 'fail', detail: problem, fix });
  }
  if (missingLabels.length === 0) {
    findings.push({ check: 'labels', status: 'ok', detail: 'all there' });
  } else {
    // ccloop's own are made as it first uses them. But with no `ai-todo` to pick, nobody can queue an issue.
    const status = missingLabels.includes(stateLabel('todo')) ? 'fail' : 'warn';
    const fix = `${status === 'warn' ? 'ccloop makes each as it needs it. To pick them by hand, run' : 'Run'}: ccloop init --state-dir ${shellWord(stateDir)}`;
    findings.push({ check: 'labels', status, detail: `${repo} lacks ${missingLabels.join(', ')}.`, fix });
  }
  if (settings.FIX_FAILING_CHECKS && !(await forge.checks.mayRead(client, repo, defaultBranch))) {
    const detail = 'The token may not read checks, so failing ones go unfixed.';
    const fix = 'Use a token that may read checks, or set FIX_FAILING_CHECKS=false.';
    findings.push({ check: 'permissions', status: 'warn', detail, fix });
  }
  return [...findings, ...((await forge.findings?.(client, repo)) ?? [])];
}

/** For the few requests of one command. */
function clientOf({ api }: Forge, settings: Settings, token: Token, env: Environment): ForgeClient {
  return new ForgeClient(api, {
    apiUrl: String(settings[api.settings.url]),
    token: token.value,
    budgets: new Budgets(),
    env,
  });
}
