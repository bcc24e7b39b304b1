import { findProgram } from '../../../processes/find-program.ts';
import type { AgentKind } from '../../../workflow/ending.ts';
import { loginOf } from '../../account-config.ts';
import { accountKey, lockPlaceOf, type Performer, performersOf } from '../../performers.ts';
import { placeKey } from '../../plain-host.ts';
import { type Finding, fail, ok, type Patient, warn } from './finding.ts';
import { checkLogin, type Login } from './logins.ts';

const CLAUDE_KEYS = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'];
const CODEX_KEYS = ['CODEX_API_KEY'];
const KEYS = [...CLAUDE_KEYS, ...CODEX_KEYS];
/** The variables that each kind of agent would pay by. A plain command may wrap either. */
const KEYS_OF: Record<AgentKind, string[]> = { claude: CLAUDE_KEYS, codex: CODEX_KEYS, command: KEYS };
/** A subscription's login, held in a variable. */
const LOGIN_TOKEN = 'CLAUDE_CODE_OAUTH_TOKEN';

export async function checkAgents(patient: Patient): Promise<{ findings: Finding[]; logins: Login[] }> {
  const { settings, env, extraEnv, service } = patient;
  const lockPlace = placeKey(lockPlaceOf(settings));
  const findings: Finding[] = [];
  const logins: Login[] = [];
  for (const performer of performersOf(settings)) {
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

/** An agent that works in the user's shell may be living on a variable that it will not get from ccloop. */
function checkCredentials({ config, settings, env, extraEnv, service }: Patient): Finding[] {
  const accounts = performersOf(settings).flatMap(({ accounts }) => accounts);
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
  const key = added ?? KEYS_OF[agent.kind].find((name) => env[name] && settings.AGENT_ENV_PASS.includes(name));
  if (!key) return { byKey: false, billing: ok('billing', `${account} uses its login`) };
  const lacks = !env[key] ? 'which is not set' : service && !extraEnv[key] && 'which the service does not inherit';
  const billing = lacks
    ? fail('billing', `${account} takes its key from ${key}, ${lacks}.`, `Set ${key} in .env.`)
    : ok('billing', `${account} pays by the API key in ${key}`);
  return { byKey: true, billing };
}
