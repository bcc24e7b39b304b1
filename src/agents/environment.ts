import type { Environment } from '../processes/spawn.ts';
import { holdsCredential } from '../secrets/secrets.ts';
import { isSecretVariable } from '../secrets/variables.ts';
import type { AgentKind } from '../workflow/agent-result.ts';
import { type ModelRoutes, modelRoutes, providersOf, routeOf } from './model-routes.ts';
import { agentOf, PROVIDERS } from './registry.ts';

/** A shorter value, such as "none", is a placeholder that other variables may share by chance. */
const SHORTEST_CREDENTIAL = 12;
/** Nothing works without these. A proxy's password is for the runner, which sets proxies of its own in a sandbox. */
const ALWAYS_PASSED = /^(?:PATH|HOME|PWD|TMPDIR|USER|LOGNAME|(?:HTTPS?|ALL|NO)_PROXY)$/i;
const GIT_SETTING = /^GIT_CONFIG_(?:KEY|VALUE)_\d+$/;

export interface AgentAccess {
  kind: AgentKind;
  account: string;
  configDir?: string;
  apiKeyEnv?: string;
  /** Without it, all of `env` is taken to come from one place. */
  routes?: ModelRoutes;
  /** Withheld variables to pass on anyway. */
  pass: readonly string[];
  /** More variables to withhold: those that hold the other accounts' keys. */
  withhold?: readonly string[];
}

/** Everything in `env` but credentials, and then the one login that pays for this run. */
export function agentEnvironment(env: Environment, access: AgentAccess): Environment {
  const { kind, account, configDir, apiKeyEnv, pass, withhold = [] } = access;
  const agent = agentOf(kind);
  const accountKeys = apiKeyEnv ? [...withhold, apiKeyEnv] : withhold;
  const routes = access.routes ?? modelRoutes(env, {}, accountKeys);
  const result: Record<string, string | undefined> = {
    // cron sets only LOGNAME, and Claude Code finds its login by USER.
    ...(env.LOGNAME && { USER: env.LOGNAME }),
    ...withoutCredentials(env, pass, accountKeys),
    CLAUDE_ACCOUNT: account,
  };
  if (configDir) result[agent.login.folderVariable] = configDir;

  // An agent that can call another provider would send its own login to that provider's gateway.
  for (const provider of PROVIDERS) {
    const { token, variables } = routeOf(routes, provider);
    if (token && !pass.includes(token)) for (const name of variables) if (!pass.includes(name)) delete result[name];
  }
  for (const provider of providersOf(agent)) {
    const { token, variables } = routeOf(routes, provider);
    if (token) for (const name of [...provider.keys, ...provider.loginTokens]) delete result[name];
    for (const name of variables) result[name] = env[name];
  }
  const { token } = routeOf(routes, agent.provider);
  if (token) result[agent.provider?.gatewayTokenVariable ?? token] = env[token];
  if (apiKeyEnv && !token) {
    // Going on without the key would charge whichever login the agent finds.
    if (!env[apiKeyEnv]) {
      throw new Error(`Account ${account} takes its key from ${apiKeyEnv}, which is not set. Set it in .env.`);
    }
    result[agent.provider?.accountKeyVariable ?? apiKeyEnv] = env[apiKeyEnv];
  }
  const paysByKey = apiKeyEnv || agent.provider?.payingKeys.some((name) => result[name]);
  return paysByKey ? { ...result, ...agent.provider?.keyFirst } : result;
}

/** Leaves out the variables that look secret, and copies of them under other names. */
export function withoutCredentials(
  env: Environment,
  pass: readonly string[],
  withhold: readonly string[] = [],
): Environment {
  const withheld = withheldNames(env, pass, withhold);
  const rest = Object.fromEntries(Object.entries(env).filter(([name]) => !withheld.includes(name)));
  return withheld.some((name) => GIT_SETTING.test(name)) ? renumberGitSettings(rest) : rest;
}

export function withheldNames(env: Environment, pass: readonly string[], withhold: readonly string[] = []): string[] {
  // One half of an AWS key is an error to its clients.
  const named = pass.includes('AWS_SECRET_ACCESS_KEY') ? [...pass, 'AWS_ACCESS_KEY_ID'] : pass;
  const variables = Object.entries(env).flatMap(([name, value]) =>
    value && !named.includes(name) && !ALWAYS_PASSED.test(name) ? { name, value } : [],
  );
  const keys = [...PROVIDERS.flatMap((provider) => [...provider.keys, ...provider.loginTokens]), ...withhold];
  const secret = variables.filter(
    ({ name, value }) => keys.includes(name) || isSecretVariable(name, value) || holdsCredential(value),
  );
  const isCopy = (text: string) =>
    secret.some(({ value }) => value.length >= SHORTEST_CREDENTIAL && text.includes(value));
  return variables.filter((variable) => secret.includes(variable) || isCopy(variable.value)).map(({ name }) => name);
}

/** git refuses to start if one of the pairs that GIT_CONFIG_COUNT promises is missing. */
function renumberGitSettings(env: Environment): Environment {
  const pairs = Object.keys(env)
    .flatMap((name) => /^GIT_CONFIG_KEY_(\d+)$/.exec(name)?.[1] ?? [])
    .map(Number)
    .filter((n) => n < Number(env.GIT_CONFIG_COUNT) && env[`GIT_CONFIG_VALUE_${n}`] !== undefined)
    .sort((a, b) => a - b);
  return Object.fromEntries([
    ...Object.entries(env).filter(([name]) => !GIT_SETTING.test(name)),
    ['GIT_CONFIG_COUNT', String(pairs.length)],
    ...pairs.flatMap((was, n) =>
      ['KEY', 'VALUE'].map((half) => [`GIT_CONFIG_${half}_${n}`, env[`GIT_CONFIG_${half}_${was}`]]),
    ),
  ]);
}
