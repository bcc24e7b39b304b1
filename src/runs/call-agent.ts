import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { loginOf } from '../accounts/account-config.ts';
import { charge, type Seat } from '../accounts/availability.ts';
import type { Agent, AgentRequest } from '../agents/agent.ts';
import { agentEnvironment } from '../agents/environment.ts';
import { accountKey, type Performer } from '../config/agent-config.ts';
import { keyVariables, type Site } from '../instances/context.ts';
import type { Limits } from '../runner/limits.ts';
import { type Runner, runnerState, spawnRunner } from '../runner/runner.ts';
import { scrubRunner } from '../runner/scrub.ts';
import { type Watch, watchAgent } from '../runner/watch.ts';
import { MINUTE } from '../text/time.ts';
import type { Ending } from '../workflow/agent-result.ts';
import { afterSandbox, confineAgent } from './confine-agent.ts';

export interface Call extends Pick<AgentRequest, 'cwd' | 'readableDirs' | 'resume' | 'answerOnly'> {
  performer: Performer;
  seat: Seat;
  dir: string;
  prompt: string;
  limits: Pick<Limits, 'timeoutMs' | 'stallMs'>;
}

const QUESTION_LIMITS = { timeoutMs: 5 * MINUTE, stallMs: 5 * MINUTE };
const QUESTION_TURNS = 3;

/** Spawns an agent's runner and hands it the lease. The agent itself waits for `start()`. */
export async function readyAgent(site: Site, call: Call): Promise<Runner> {
  const { settings, host } = site;
  const { performer, seat, dir, prompt, limits, ...request } = call;
  const { agent, command, model, extraArgs } = performer;
  const invocation = agent.invocation({
    ...request,
    command,
    model,
    extraArgs,
    gatewayUrl: settings.MODEL_ROUTES.codex.token && site.env.OPENAI_BASE_URL,
    isConfined: site.sandbox.options.isOn,
    allowedTools: settings.AGENT_ALLOWED_TOOLS,
    maxTurns: call.answerOnly ? QUESTION_TURNS : settings.MAX_TURNS,
  });
  const { configDir, apiKeyEnv } = loginOf(host.config(), settings, agent.kind, seat.account);
  const login = { kind: agent.kind, account: seat.account, configDir, apiKeyEnv, pass: settings.AGENT_ENV_PASS };
  const env = {
    ...agentEnvironment(site.env, { ...login, routes: settings.MODEL_ROUTES, withhold: keyVariables(site) }),
    ...invocation.env,
  };

  const confined = confineAgent(site, call, { argv: invocation.argv, cwd: call.cwd, env });
  const runner = await spawnRunner(dir, { ...confined, input: prompt, limits: { ...limits, agent: agent.kind } });
  try {
    await seat.lease?.handTo(runner, { keep: call.answerOnly });
  } catch (error) {
    runner.abort();
    throw error;
  }
  return runner;
}

/** One short question under a seat that the caller keeps. An answer that is already in `dir` is not paid for again. */
export async function askAgent(
  site: Site,
  question: Pick<Call, 'performer' | 'seat' | 'dir' | 'prompt'>,
  stopRequested: Watch['stopRequested'] = () => undefined,
): Promise<Ending> {
  const { performer, seat, dir } = question;
  if (runnerState(dir) === 'unstarted') {
    const cwd = join(dir, 'empty');
    mkdirSync(cwd, { recursive: true });
    (await readyAgent(site, { ...question, cwd, readableDirs: [], answerOnly: true, limits: QUESTION_LIMITS })).start();
  }
  const ending = afterSandbox(site, dir, await watchQuestion(dir, performer.agent, { stopRequested }));
  await scrubRunner(dir, site.hide);
  await charge(site, accountKey(performer.agent.kind, seat.account), { id: basename(dir), isQuestion: true }, ending);
  return ending;
}

export function watchQuestion(dir: string, agent: Agent, watch: Watch): Promise<Ending> {
  return watchAgent(dir, agent, { ...watch, onEvent() {} });
}
