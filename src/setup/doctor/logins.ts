import { loginOf } from '../../accounts/account-config.ts';
import type { LoginCheck } from '../../agents/agent.ts';
import { agentEnvironment } from '../../agents/environment.ts';
import type { AgentConfig } from '../../config/agent-config.ts';
import { runProgram } from '../../processes/spawn.ts';
import { shellWord } from '../../text/shell-word.ts';
import { SECOND } from '../../text/time.ts';
import { type CheckedInstance, type Finding, fail, ok, warn } from './finding.ts';

export interface Login {
  account: string;
  /** Whose it is, or else where it is stored. */
  identity: string;
  lockAddress: string;
}

export async function checkLogin(
  checked: CheckedInstance,
  { agent, command }: AgentConfig,
  check: LoginCheck,
  account: string,
) {
  const { kind, login } = agent;
  const { settings, config, stateDir } = checked;
  const env = agentEnvironment(checked.env, {
    ...loginOf(config, settings, kind, account),
    kind,
    account,
    routes: settings.MODEL_ROUTES,
    pass: settings.AGENT_ENV_PASS,
  });
  const [program = '', ...args] = command;
  const status = check.read(
    await runProgram(program, [...args, ...check.statusArgs], { env, cwd: stateDir, timeoutMs: 20 * SECOND }),
  );

  const folder = env[login.folderVariable];
  const prefix = folder ? `${login.folderVariable}=${shellWord(folder)} ` : '';
  const typed = (words: string[]): string => prefix + [...command, ...words].map(shellWord).join(' ');
  if (!status) {
    return {
      finding: warn('login', `Cannot tell whether ${account} is logged in.`, `Try: ${typed(check.statusArgs)}`),
    };
  }
  if (!status.loggedIn)
    return { finding: fail('login', `${account} is not logged in.`, `Run: ${typed(check.signInArgs)}`) };
  return {
    finding: ok('login', `${account} is logged in${status.email ? ` as ${status.email}` : ''}`),
    identity: status.email ? `${status.email} ${status.orgId}` : `${program} ${folder}`,
  };
}

/** Runs take turns by an account's name and store, so one login under two of either can run twice at once. */
export function sharedLogins(logins: Login[]): Finding[] {
  return [...new Set(logins.map(({ identity }) => identity))].flatMap((identity) => {
    const users = logins.filter((login) => login.identity === identity);
    const names = [...new Set(users.map(({ account }) => account))];
    if (names.length > 1) {
      const fix = 'Use one name, or give each its own login: ccloop accounts add NAME --config-dir DIR';
      return warn('accounts', `${names.join(' and ')} are one login, so their runs can overlap on it.`, fix);
    }
    if (new Set(users.map(({ lockAddress }) => lockAddress)).size === 1) return [];
    const fix = 'Give them the same CLAUDE_ACCOUNT_LOCK_DIR and CLAUDE_ACCOUNT_LOCK_URL.';
    return warn('accounts', `Instances lock ${names[0]} in different places, so their runs can overlap on it.`, fix);
  });
}
