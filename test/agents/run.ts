import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { estimator } from '../../src/agents/prices.ts';
import { agentOf } from '../../src/agents/registry.ts';
import { spawnRunner, stopRunner } from '../../src/runner/runner.ts';
import { watchAgent } from '../../src/runner/watch.ts';
import { scratch } from '../support/scratch.ts';

export const REQUEST = { extraArgs: [], maxTurns: 20, readableDirs: [] };

/** Starts an agent as ccloop does. `watch` may be called any number of times. */
export async function startAgent(kind, env, request, prompt = 'Do the task.', limits = {}) {
  const dir = join(scratch(), 'agent');
  const agent = agentOf(kind);
  const invocation = agent.invocation({ ...REQUEST, ...request });
  const runner = await spawnRunner(dir, {
    limits: { timeoutMs: 80_000, stallMs: 80_000, agent: kind, ...limits },
    wrapper: [],
    argv: invocation.argv,
    cwd: request.cwd,
    env: { ...env, ...invocation.env },
    input: prompt,
    streamedStderr: agent.streamedStderr,
    sessionFolder: agent.sessionFiles?.folder(env),
  });
  onTestFinished(() => stopRunner(dir));
  runner.start();

  async function watch(options = {}) {
    const events = [];
    const ending = await watchAgent(dir, agent, {
      stopRequested: () => undefined,
      estimate: estimator(agent.prices),
      ...options,
      onEvent(event) {
        events.push(`${event.type} ${event.text}`);
        options.onEvent?.(event);
      },
    });
    return { ...ending, events };
  }
  return { dir, runner, watch };
}
