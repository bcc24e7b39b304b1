import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Digest, digestOf } from '../overview/digest.ts';
import { findProgram } from '../processes/find-program.ts';
import type { Environment } from '../processes/spawn.ts';
import { stopRunner } from '../runner/runner.ts';
import { liveRunners } from '../runs/live-runners.ts';
import { connect } from '../supervisor/client.ts';
import type { Snapshot } from '../supervisor/protocol.ts';
import { startSupervisor } from '../supervisor/supervisor.ts';
import { Refusal } from '../text/errors.ts';
import { createDemoHome, type DemoHome, type DemoOptions } from './demo-home.ts';

export interface Demo {
  folder: string;
  /** Its `CCLOOP_HOME` leads to the demo's supervisor. */
  env: Environment;
  /** Waits until nothing moves any more. */
  end(): Promise<Digest>;
  /** Ends every process that the demo started, and removes its folder. */
  close(): Promise<void>;
}

/** The real supervisor, git and board, on a throw-away folder. */
export async function startDemo(outer: Environment, options: DemoOptions): Promise<Demo> {
  if (options.agent && !findProgram(options.agent, outer)) {
    throw new Refusal(`${options.agent} is not on the PATH. Install it, or leave --agent out for the scripted demo.`);
  }
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ccloop-demo-')));
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  try {
    const home = await createDemoHome(folder, outer, options);
    const notice = options.agent ? `demo: the real ${options.agent} is at work` : 'demo: the agent is a script';
    const supervisor = await startSupervisor({ env: home.env, notice, print: () => {} });
    return {
      folder,
      env: home.env,
      end: () => untilSettled(home.env),
      async close() {
        await supervisor.stop();
        await endRunners(home);
        remove();
      },
    };
  } catch (error) {
    remove();
    throw error;
  }
}

async function untilSettled(env: Environment): Promise<Digest> {
  const client = await connect(env);
  if (!client) throw new Error('The demo’s supervisor does not answer.');
  try {
    for (;;) {
      const snapshot = await client.call('snapshot', {});
      const failing = snapshot.instances.find(({ health }) => health === 'failing' || health === 'held');
      if (failing) throw new Error(`The demo's instance ${failing.name} cannot go on: ${failing.reason}`);
      if (isSettled(snapshot))
        return digestOf(snapshot, await client.call('runs', {}), Date.parse(snapshot.supervisor.startedAt));
      await sleep(100);
    }
  } finally {
    client.close();
  }
}

function isSettled({ instances, tasks, accounts }: Snapshot): boolean {
  if (instances.some(({ health }) => health === 'starting') || tasks.some(({ run }) => run)) return false;
  if (tasks.some(({ group, delivery }) => group === 'ready' && !delivery?.tried)) return false;
  const isUnavailable = accounts.some(({ state }) => state === 'parked' || state === 'resting');
  return isUnavailable || tasks.every(({ state }) => ['question', 'review', 'stuck', 'blocked'].includes(state));
}

/** A step that was under way when the supervisor stopped may still start one, so this looks until it finds none. */
async function endRunners({ instances }: DemoHome): Promise<void> {
  for (;;) {
    const alive = instances.flatMap(({ stateDir }) => liveRunners(stateDir));
    if (alive.length === 0) return;
    await Promise.all(alive.map((dir) => stopRunner(dir)));
  }
}
