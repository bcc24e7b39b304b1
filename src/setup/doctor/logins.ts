import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loginOf } from '../../accounts/account-config.ts';
import type { LoginCheck } from '../../agents/agent.ts';
import { agentEnvironment } from '../../agents/environment.ts';
import type { AgentConfig } from '../../config/agent-config.ts';
import type { Environment } from '../../processes/spawn.ts';
import { confineAgent } from '../../runs/confine-agent.ts';
import { runTrial } from '../../sandbox/probe.ts';
import { shellWord } from '../../text/shell-word.ts';
import { tail } from '../../text/words.ts';
import { type CheckedInstance, type Finding, fail, ok, warn } from './finding.ts';

const CANNOT_START =
  /^(?:bwrap|sandbox-exec): |No such file|not found|Cannot find|can.?t open|cannot open|Permission denied|not permitted/im;

export interface Login {
  account: string;
  /** Whose it is, or else where it is stored. */
  identity: string;
  lockAddress: string;
}

/** Asks the agent from inside the sandbox, which also shows that it starts there. One that pays by a key needs no login. */
export async function checkLogin(
  checked: CheckedInstance,
  agentConfig: AgentConfig,
  check: LoginCheck,
  { account, byKey }: { account: string; byKey: boolean },
): Promise<{ finding?: Finding; identity?: string }> {
  const { agent, command } = agentConfig;
  const { kind, login } = agent;
  const { settings, config } = checked;
  const env = agentEnvironment(checked.env, {
    ...loginOf(config, settings, kind, account),
    kind,
    account,
    routes: settings.MODEL_ROUTES,
    pass: settings.AGENT_ENV_PASS,
  });
  const [program = ''] = command;
  const answer = await runConfined(checked, agentConfig, [...command, ...check.statusArgs], env);
  const status = check.read(answer);
  if (!answer.ok && CANNOT_START.test(answer.stderr)) {
    const [hint = `Try it by hand. If it needs files outside the repository, name them in SANDBOX_READ.`] =
      checked.workspace.sandbox.hints(answer.stderr);
    return { finding: fail('agent', `${program} does not start: ${tail(answer.stderr.trim(), 300)}`, hint) };
  }
  if (byKey) return {};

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

async function runConfined({ workspace }: CheckedInstance, agentConfig: AgentConfig, argv: string[], env: Environment) {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'ccloop-doctor-')));
  const cwd = join(dir, 'empty');
  try {
    mkdirSync(cwd);
    const call = { agentConfig, dir, cwd, readableDirs: [], answerOnly: true };
    return await runTrial(confineAgent({ workspace, sandbox: workspace.sandbox }, call, { argv, cwd, env }));
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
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
