import * as z from 'zod';
import { findProgram } from '../../../agents/command-line.ts';
import { agentEnvironment } from '../../../agents/environment.ts';
import { runProgram } from '../../../processes/spawn.ts';
import { shellWord } from '../../../workflow/shell-word.ts';
import { SECOND } from '../../../workflow/time.ts';
import { loginOf } from '../../account-config.ts';
import { accountKey, authorOf, type Performer, reviewerOf } from '../../performers.ts';
import { placeKey } from '../../plain-host.ts';
import { type Finding, fail, ok, type Patient, warn } from './finding.ts';

export interface Login {
  account: string;
  /** Whose it is, or else where it is stored. */
  identity: string;
  lockPlace: string;
}

const ClaudeStatus = z.object({ loggedIn: z.boolean(), email: z.string().nullish(), orgId: z.string().nullish() });
const KEYS = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CODEX_API_KEY'];
/** A subscription's login, held in a variable. */
const LOGIN_TOKEN = 'CLAUDE_CODE_OAUTH_TOKEN';

export async function checkAgents(patient: Patient): Promise<{ findings: Finding[]; logins: Login[] }> {
  const { settings, env, extraEnv, service } = patient;
  const lockPlace = placeKey({ dir: settings.CLAUDE_ACCOUNT_LOCK_DIR, url: settings.CLAUDE_ACCOUNT_LOCK_URL });
  const findings: Finding[] = [];
  const logins: Login[] = [];
  for (const performer of [authorOf(settings), reviewerOf(settings) ?? []].flat()) {
    const { commandSetting, command, accounts, agent } = performer;
    const [program = ''] = command;
    const path = findProgram(program, env);
    if (!path) {
      findings.push(
        fail(
          'agent',
          `${program} was not found, or cannot be run.`,
          `Install it, or correct ${commandSetting} in .env.`,
        ),
      );
      continue;
    }
    findings.push(ok('agent', `${agent.kind}: ${path}`));
    if (service && !findProgram(program, { PATH: extraEnv.PATH ?? service.path })) {
      findings.push(
        fail('service PATH', `The service cannot find ${program}.`, 'From this shell, run: ccloop service install'),
      );
    }
    findings.push(...checkBudget(patient, performer));
    for (const account of accounts) {
      const { billing, byKey } = checkBilling(patient, performer, account);
      findings.push(billing);
      if (byKey || agent.kind === 'command') continue;
      const { finding, identity } = await checkLogin(patient, performer, account);
      findings.push(finding);
      if (identity) logins.push({ account: accountKey(agent.kind, account), identity, lockPlace });
    }
  }
  return { findings: [...findings, ...checkCredentials(patient)], logins };
}

/** Runs take turns by an account's name and place, so one login under two of either can run twice at once. */
export function sharedLogins(logins: Login[]): Finding[] {
  return [...new Set(logins.map(({ identity }) => identity))].flatMap((identity) => {
    const users = logins.filter((login) => login.identity === identity);
    const names = [...new Set(users.map(({ account }) => account))];
    if (names.length > 1) {
      const fix = 'Use one name, or give each its own login: ccloop accounts add NAME --config-dir DIR';
      return warn('accounts', `${names.join(' and ')} are one login, so their runs can overlap on it.`, fix);
    }
    if (new Set(users.map(({ lockPlace }) => lockPlace)).size === 1) return [];
    const fix = 'Give them the same CLAUDE_ACCOUNT_LOCK_DIR and CLAUDE_ACCOUNT_LOCK_URL.';
    return warn('accounts', `Instances lock ${names[0]} in different places, so their runs can overlap on it.`, fix);
  });
}

/** An agent that works in the user's shell may be living on a variable that it will not get from ccloop. */
function checkCredentials({ config, settings, env, extraEnv, service }: Patient): Finding[] {
  const accounts = [authorOf(settings), reviewerOf(settings) ?? []].flat().flatMap(({ accounts }) => accounts);
  const accountKeys = accounts.map((account) => config.accounts[account]?.apiKeyEnv);
  return [...KEYS, LOGIN_TOKEN]
    .filter((name) => env[name] && !accountKeys.includes(name))
    .flatMap((name) => {
      if (!settings.AGENT_ENV_PASS.includes(name)) {
        const fix = 'If agents should use it, set it in .env and add it to AGENT_ENV_PASS there.';
        return warn('credentials', `${name} is set, but withheld from agents.`, fix);
      }
      if (name !== LOGIN_TOKEN || !service || extraEnv[name]) return [];
      return fail('credentials', `The service does not inherit ${name}.`, `Set ${name} in .env.`);
    });
}

function checkBudget({ settings, config }: Patient, { agent: { kind }, accounts }: Performer): Finding[] {
  const budgets = [settings.DAILY_BUDGET_USD, ...accounts.map((account) => config.accounts[account]?.dailyBudgetUsd)];
  if (kind === 'claude' || budgets.every((budget) => budget === undefined)) return [];
  const fix = 'Bound it with RUN_TIMEOUT_SECONDS and MAX_OPEN_REVIEWS.';
  return [warn('budget', `A ${kind} agent reports no cost, so the daily budget does not count its runs.`, fix)];
}

function checkBilling({ config, settings, env, extraEnv, service }: Patient, { agent }: Performer, account: string) {
  const added = loginOf(config, settings, agent.kind, account).apiKeyEnv;
  const key = added ?? KEYS.find((name) => env[name] && settings.AGENT_ENV_PASS.includes(name));
  if (!key) return { byKey: false, billing: ok('billing', `${account} uses its login`) };
  const lacks = !env[key] ? 'which is not set' : service && !extraEnv[key] && 'which the service does not inherit';
  const billing = lacks
    ? fail('billing', `${account} takes its key from ${key}, ${lacks}.`, `Set ${key} in .env.`)
    : ok('billing', `${account} pays by the API key in ${key}`);
  return { byKey: true, billing };
}

async function checkLogin(patient: Patient, { agent: { kind }, command }: Performer, account: string) {
  const { settings, config, stateDir } = patient;
  const env = agentEnvironment(patient.env, {
    ...loginOf(config, settings, kind, account),
    kind,
    account,
    pass: settings.AGENT_ENV_PASS,
  });
  const [program = '', ...args] = command;
  const [variable, ask, signIn] =
    kind === 'codex' ? ['CODEX_HOME', 'login', 'login'] : (['CLAUDE_CONFIG_DIR', 'auth', 'auth login'] as const);
  const answer = await runProgram(program, [...args, ask, 'status'], { env, cwd: stateDir, timeoutMs: 20 * SECOND });
  const status: z.infer<typeof ClaudeStatus> | undefined =
    kind === 'codex' ? { loggedIn: answer.ok } : readClaudeStatus(answer.stdout);

  const folder = env[variable];
  const typed = `${folder ? `${variable}=${shellWord(folder)} ` : ''}${command.map(shellWord).join(' ')}`;
  if (!status) {
    return { finding: warn('login', `Cannot tell whether ${account} is logged in.`, `Try: ${typed} ${ask} status`) };
  }
  if (!status.loggedIn) return { finding: fail('login', `${account} is not logged in.`, `Run: ${typed} ${signIn}`) };
  return {
    finding: ok('login', `${account} is logged in${status.email ? ` as ${status.email}` : ''}`),
    identity: status.email ? `${status.email} ${status.orgId}` : `${program} ${folder}`,
  };
}

function readClaudeStatus(output: string): z.infer<typeof ClaudeStatus> | undefined {
  try {
    return ClaudeStatus.parse(JSON.parse(output));
  } catch {
    return undefined;
  }
}
