import * as z from 'zod';
import { loginOf } from '../../accounts/account-config.ts';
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

const ClaudeStatus = z.object({ loggedIn: z.boolean(), email: z.string().nullish(), orgId: z.string().nullish() });

export async function checkLogin(checked: CheckedInstance, { agent: { kind }, command }: AgentConfig, account: string) {
  const { settings, config, stateDir } = checked;
  const env = agentEnvironment(checked.env, {
    ...loginOf(config, settings, kind, account),
    kind,
    account,
    routes: settings.MODEL_ROUTES,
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

/** Runs take turns by an account's name and place, so one login under two of either can run twice at once. */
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
