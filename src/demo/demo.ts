import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { findProgram } from '../processes/find-program.ts';
import type { Environment } from '../processes/spawn.ts';
import { stopRunner } from '../runner/runner.ts';
import { liveRunners } from '../runs/live-runners.ts';
import { connect } from '../supervisor/client.ts';
import type { Snapshot } from '../supervisor/protocol.ts';
import { startSupervisor } from '../supervisor/supervisor.ts';
import { Refusal } from '../text/errors.ts';
import { type Casting, type Stage, setStage } from './stage.ts';

export interface Demo {
  folder: string;
  /** Its `CCLOOP_HOME` leads to the demo's supervisor. */
  env: Environment;
  /** Waits until nothing moves any more. */
  end(): Promise<Snapshot>;
  /** Ends every process that the demo started, and removes its folder. */
  strike(): Promise<void>;
}

/** The real supervisor, git and board, on a throw-away folder. */
export async function startDemo(outer: Environment, casting: Casting): Promise<Demo> {
  if (casting.agent && !findProgram(casting.agent, outer)) {
    throw new Refusal(`${casting.agent} is not on the PATH. Install it, or leave --agent out for the scripted demo.`);
  }
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ccloop-demo-')));
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 10 });
  try {
    const stage = await setStage(folder, outer, casting);
    const notice = casting.agent ? `demo: the real ${casting.agent} is at work` : 'demo: the agent is a script';
    const supervisor = await startSupervisor({ env: stage.env, notice, print: () => {} });
    return {
      folder,
      env: stage.env,
      end: () => untilStill(stage.env),
      async strike() {
        await supervisor.stop();
        await endRunners(stage);
        remove();
      },
    };
  } catch (error) {
    remove();
    throw error;
  }
}

async function untilStill(env: Environment): Promise<Snapshot> {
  const client = await connect(env);
  if (!client) throw new Error('The demo’s supervisor does not answer.');
  try {
    for (;;) {
      const snapshot = await client.call('snapshot', {});
      const failing = snapshot.instances.find(({ health }) => health === 'failing' || health === 'held');
      if (failing) throw new Error(`The demo's instance ${failing.name} cannot go on: ${failing.reason}`);
      if (isStill(snapshot)) return snapshot;
      await sleep(100);
    }
  } finally {
    client.close();
  }
}

function isStill({ instances, tasks, accounts }: Snapshot): boolean {
  if (instances.some(({ health }) => health === 'starting') || tasks.some(({ run }) => run)) return false;
  const unwell = accounts.some(({ state }) => state === 'parked' || state === 'resting');
  return unwell || tasks.every(({ state }) => state === 'review' || state === 'stuck' || state === 'blocked');
}

/** A step that was under way when the supervisor stopped may still start one, so this looks until it finds none. */
async function endRunners({ instances }: Stage): Promise<void> {
  for (;;) {
    const alive = instances.flatMap(({ stateDir }) => liveRunners(stateDir));
    if (alive.length === 0) return;
    await Promise.all(alive.map((dir) => stopRunner(dir)));
  }
}
