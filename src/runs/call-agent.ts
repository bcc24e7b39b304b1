import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { keyVariables, loginOf } from '../accounts/account-config.ts';
import { type AccountLease, recordUsage } from '../accounts/availability.ts';
import type { AgentRequest } from '../agents/agent.ts';
import { agentEnvironment } from '../agents/environment.ts';
import { routeOf } from '../agents/model-routes.ts';
import { estimator } from '../agents/prices.ts';
import { type AgentConfig, accountKey } from '../config/agent-config.ts';
import type { InstanceContext } from '../instances/context.ts';
import type { Environment } from '../processes/spawn.ts';
import type { Limits } from '../runner/limits.ts';
import { type Runner, runnerState, spawnRunner } from '../runner/runner.ts';
import { scrubRunner } from '../runner/scrub.ts';
import { type Watch, watchAgent } from '../runner/watch.ts';
import { MINUTE } from '../text/time.ts';
import type { AgentKind, AgentResult } from '../workflow/agent-result.ts';
import { afterSandbox, confineAgent } from './confine-agent.ts';

export interface Call extends Pick<AgentRequest, 'cwd' | 'readableDirs' | 'resume' | 'answerOnly'> {
  agentConfig: AgentConfig;
  lease: AccountLease;
  dir: string;
  prompt: string;
  limits: Pick<Limits, 'timeoutMs' | 'stallMs'>;
}

const QUESTION_LIMITS = { timeoutMs: 5 * MINUTE, stallMs: 5 * MINUTE };
const QUESTION_TURNS = 3;

/** Spawns an agent's runner and hands it the lease. The agent itself waits for `start()`. */
export async function readyAgent(context: InstanceContext, call: Call): Promise<Runner> {
  const { agentConfig, lease, dir, prompt, limits, ...request } = call;
  const { agent } = agentConfig;
  const { argv, env } = agent.invocation({
    ...request,
    ...settingsFor(context, agentConfig),
    maxTurns: call.answerOnly ? QUESTION_TURNS : context.settings.MAX_TURNS,
  });
  const program = { argv, cwd: call.cwd, env: { ...environmentFor(context, agent.kind, lease.account), ...env } };
  const confined = confineAgent(context, call, program);
  const runner = await spawnRunner(dir, {
    ...confined,
    input: prompt,
    limits: { ...limits, agent: agent.kind },
    streamedStderr: agent.streamedStderr,
  });
  try {
    await lease.lock?.handTo(runner);
  } catch (error) {
    runner.abort();
    throw error;
  }
  return runner;
}

export function settingsFor(
  { settings, env, sandbox }: InstanceContext,
  { agent: { provider }, command, model, effort, extraArgs }: AgentConfig,
): Pick<AgentRequest, 'command' | 'model' | 'effort' | 'extraArgs' | 'gatewayUrl' | 'isConfined' | 'allowedTools'> {
  return {
    command,
    model,
    effort,
    extraArgs,
    gatewayUrl:
      provider?.gatewayUrlVariable &&
      routeOf(settings.MODEL_ROUTES, provider).token &&
      env[provider.gatewayUrlVariable],
    isConfined: sandbox.options.isOn,
    allowedTools: settings.AGENT_ALLOWED_TOOLS,
  };
}

export function environmentFor(
  { settings, env, host }: InstanceContext,
  kind: AgentKind,
  account: string,
): Environment {
  const { configDir, apiKeyEnv } = loginOf(host.config(), settings, kind, account);
  const login = { kind, account, configDir, apiKeyEnv, pass: settings.AGENT_ENV_PASS };
  return agentEnvironment(env, { ...login, routes: settings.MODEL_ROUTES, withhold: keyVariables(host.config()) });
}

/** One short question under a lease that the caller keeps. An answer that is already in `dir` is not paid for again. */
export async function askAgent(
  context: InstanceContext,
  question: Pick<Call, 'agentConfig' | 'lease' | 'dir' | 'prompt'>,
  stopRequested: Watch['stopRequested'] = () => undefined,
): Promise<AgentResult> {
  const { agentConfig, lease, dir } = question;
  if (runnerState(dir) === 'unstarted') {
    const cwd = join(dir, 'empty');
    mkdirSync(cwd, { recursive: true });
    (
      await readyAgent(context, { ...question, cwd, readableDirs: [], answerOnly: true, limits: QUESTION_LIMITS })
    ).start();
  }
  const result = afterSandbox(context, dir, await watchQuestion(context, dir, agentConfig, { stopRequested }));
  await scrubRunner(dir, context.hide);
  await recordUsage(
    context,
    accountKey(agentConfig.agent.kind, lease.account),
    { id: basename(dir), isQuestion: true, model: agentConfig.model },
    result,
  );
  return result;
}

export function watchQuestion(
  context: InstanceContext,
  dir: string,
  { agent, model }: AgentConfig,
  watch: Watch,
): Promise<AgentResult> {
  const estimate = estimator(agent.prices, context.host.config().prices, model);
  return watchAgent(dir, agent, { ...watch, estimate, onEvent() {} });
}
