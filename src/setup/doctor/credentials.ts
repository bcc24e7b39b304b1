import { loginOf } from '../../accounts/account-config.ts';
import { withheldNames } from '../../agents/environment.ts';
import { providersOf, routeOf } from '../../agents/model-routes.ts';
import { PROVIDERS } from '../../agents/registry.ts';
import { type AgentConfig, agentConfigsOf } from '../../config/agent-config.ts';
import { type CheckedInstance, type Finding, fail, ok, warn } from './finding.ts';

const PAYING_KEYS = PROVIDERS.flatMap(({ payingKeys }) => payingKeys);
const LOGIN_TOKENS = PROVIDERS.flatMap(({ loginTokens }) => loginTokens);

export function checkBilling(checked: CheckedInstance, { agent }: AgentConfig, account: string) {
  const { config, settings, env, shell } = checked;
  const [token] = providersOf(agent).flatMap((provider) => routeOf(settings.MODEL_ROUTES, provider).token ?? []);
  const named = providersOf(agent)
    .flatMap(({ payingKeys }) => payingKeys)
    .find((name) => (env[name] || shell[name]) && settings.AGENT_ENV_PASS.includes(name));
  const key = token ?? loginOf(config, settings, agent.kind, account).apiKeyEnv ?? named;
  if (!key) return { byKey: false, billing: ok('billing', `${account} uses its login`) };
  const lacks = !env[key] && (shell[key] ? 'which the service does not inherit' : 'which is not set');
  const billing = lacks
    ? fail('billing', `${account} takes its key from ${key}, ${lacks}.`, `Set ${key} in .env.`)
    : ok('billing', `${account} pays by the ${token ? "gateway's or cloud's own token" : 'API key'} in ${key}`);
  return { byKey: true, billing };
}

/** An agent that works in the user's shell may be living on a variable that it will not get from ccloop. */
export function checkCredentials({ config, settings, env, shell, extraEnv }: CheckedInstance): Finding[] {
  const agentConfigs = agentConfigsOf(settings);
  const accountKeys = agentConfigs.flatMap(({ accounts }) =>
    accounts.flatMap((name) => config.accounts[name]?.apiKeyEnv ?? []),
  );
  const routes = agentConfigs
    .flatMap(({ agent }) => providersOf(agent))
    .map((provider) => routeOf(settings.MODEL_ROUTES, provider));
  const given = [...settings.AGENT_ENV_PASS, ...accountKeys, ...routes.flatMap(({ variables }) => variables)];
  // What stands in .env has a warning of its own among the settings.
  const withheld = withheldNames({ ...shell, ...env }, given).filter((name) => !(name in extraEnv));
  const logins = [...PAYING_KEYS, ...LOGIN_TOKENS].filter((name) => withheld.includes(name));
  const others = withheld.filter((name) => !logins.includes(name));

  const fix = "If agents should use it, set it in .env, and name it in AGENT_ENV_PASS unless it is a gateway's token.";
  const findings = logins.map((name) => warn('credentials', `${name} is set, but withheld from agents.`, fix));
  if (others.length > 0) {
    findings.push(ok('credentials', `withheld unless named in AGENT_ENV_PASS: ${others.sort().join(', ')}`));
  }
  for (const name of LOGIN_TOKENS) {
    if (shell[name] && !env[name] && settings.AGENT_ENV_PASS.includes(name)) {
      findings.push(fail('credentials', `The service does not inherit ${name}.`, `Set ${name} in .env.`));
    }
  }
  return findings;
}
