import { openAccounts } from '../../accounts/store.ts';
import { type AgentConfig, accountKey, accountStoreOf, agentConfigsOf } from '../../config/agent-config.ts';
import { addressKey } from '../../instances/plain-host.ts';
import { findProgram } from '../../processes/find-program.ts';
import { scriptProblem } from '../../processes/scripts.ts';
import { checkBilling, checkCredentials } from './credentials.ts';
import { attempt, type CheckedInstance, type Finding, fail, isFailure, ok, warn } from './finding.ts';
import { checkLogin, type Login } from './logins.ts';

export async function checkAgents(
  checked: CheckedInstance,
  { sandboxWorks }: { sandboxWorks: boolean },
): Promise<{ findings: Finding[]; logins: Login[] }> {
  const { settings, env, shell, service } = checked;
  const lockAddress = addressKey(accountStoreOf(settings));
  const findings: Finding[] = [];
  const logins: Login[] = [];
  for (const agentConfig of agentConfigsOf(settings)) {
    const { commandSetting, command, accounts, agent } = agentConfig;
    const [program = ''] = command;
    const path = findProgram(program, env);
    if (!path) {
      findings.push(
        service && findProgram(program, shell)
          ? fail('service PATH', `The service cannot find ${program}.`, 'From this shell, run: ccloop service install')
          : fail(
              'agent',
              `${program} was not found, or cannot be run.`,
              `Install it, or correct ${commandSetting} in .env.`,
            ),
      );
      continue;
    }
    const problem = scriptProblem(path, env);
    if (problem) {
      findings.push(fail('agent', problem, `Fix the script, or correct ${commandSetting} in .env.`));
      continue;
    }
    findings.push(ok('agent', `${agent.kind}: ${path}`));
    findings.push(...checkBudget(checked, agentConfig));
    for (const account of accounts) {
      const { billing, byKey } = checkBilling(checked, agentConfig, account);
      findings.push(billing);
      if (!agent.login.check || !sandboxWorks || isFailure(billing)) continue;
      const { finding, identity } = await checkLogin(checked, agentConfig, agent.login.check, { account, byKey });
      if (finding) findings.push(finding);
      if (identity) logins.push({ account: accountKey(agent.kind, account), identity, lockAddress });
    }
  }
  return { findings: [...findings, ...checkCredentials(checked), ...(await checkAccountStore(checked))], logins };
}

function checkAccountStore({ settings, env }: CheckedInstance): Promise<Finding[]> {
  const address = accountStoreOf(settings);
  return attempt('account locks', `Check CLAUDE_ACCOUNT_LOCK_${address.url ? 'URL' : 'DIR'} in .env.`, async () => {
    const store = await openAccounts(address, env);
    await store.health(settings.CLAUDE_ACCOUNT[0] ?? '').finally(() => store.close());
    return [];
  });
}

function checkBudget(
  { settings, config }: CheckedInstance,
  { agent: { kind, reportsTokens }, accounts }: AgentConfig,
): Finding[] {
  const budgets = [settings.DAILY_BUDGET_USD, ...accounts.map((account) => config.accounts[account]?.dailyBudgetUsd)];
  if (reportsTokens || budgets.every((budget) => budget === undefined)) return [];
  const fix = 'Bound it with RUN_TIMEOUT_SECONDS and MAX_OPEN_REVIEWS.';
  return [
    warn('budget', `A ${kind} agent reports no tokens, so the daily budget counts only its prompts and answers.`, fix),
  ];
}
