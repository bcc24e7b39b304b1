import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { type Held, holderOf, tryClaim } from '../locks/claims.ts';
import { KeepAwake } from '../processes/keep-awake.ts';
import type { Environment } from '../processes/spawn.ts';
import { makeHome } from '../storage/home.ts';
import { messageOf } from '../text/errors.ts';
import { clockTime, SECOND } from '../text/time.ts';
import { counted } from '../text/words.ts';
import { handlersOf } from './handlers.ts';
import { InstanceSet } from './instance-set.ts';
import { type Journal, type JournalFormat, openJournal } from './journal.ts';
import type { Metrics } from './metrics.ts';
import { Overview } from './overview.ts';
import { type Server, serve } from './server.ts';

export interface SupervisorOptions {
  env: Environment;
  metricsPort?: number;
  /** Shown on every screen. */
  notice?: string;
  print(text: string): void;
  format?: JournalFormat;
}

export interface Supervisor {
  /** Leaves the agents running. */
  stop(): Promise<void>;
  /** After `stop`, or at the end of a drain. */
  stopped: Promise<void>;
}

/** Every step rolls forward after a crash, so a tick that hangs need not be waited for. */
const LONGEST_SHUTDOWN = 1.5 * SECOND;

/** Runs every instance of the home. Throws if the home has a supervisor already. */
export async function startSupervisor(options: SupervisorOptions): Promise<Supervisor> {
  const home = makeHome(options.env);
  const claim = await claimHome(home);
  try {
    return await supervise(options, home, claim);
  } catch (error) {
    await claim.release();
    throw error;
  }
}

function lockOf(home: string): string {
  return join(home, 'supervisor.lock');
}

async function claimHome(home: string): Promise<Held> {
  const lock = lockOf(home);
  for (;;) {
    const claim = await tryClaim(lock);
    if (claim) return claim;
    const first = holderOf(lock);
    if (!first) continue;
    const since = clockTime(Date.parse(first.since), Date.now());
    throw new Error(
      `A supervisor already runs for ${home}: pid ${first.pid}, since ${since}. ` +
        'Watch it with `ccloop ui`, or end it with `ccloop supervise --drain`.',
    );
  }
}

async function supervise(options: SupervisorOptions, home: string, claim: Held): Promise<Supervisor> {
  const { env, metricsPort, notice, print, format = 'json' } = options;
  const journal = openJournal(print, format);
  let server: Server | undefined;
  let metrics: Metrics | undefined;
  let fixing: NodeJS.Timeout | undefined;
  const awake = new KeepAwake(env, (error) => journal.warn(`Cannot keep this Mac awake: ${messageOf(error)}`));
  const instanceSet: InstanceSet = new InstanceSet(env, journal, {
    changed(instance) {
      overview.changed(instance);
      awake.set([...instanceSet.byName.values()].some(({ isBusy }) => isBusy));
    },
    log(line) {
      server?.log(line);
      journal.line(line);
    },
  });
  const overview = new Overview(instanceSet, notice);

  async function close() {
    clearInterval(fixing);
    overview.close();
    metrics?.close();
    await Promise.race([instanceSet.close(), setTimeout(LONGEST_SHUTDOWN, undefined, { ref: false })]);
    awake.set(false);
    // Together, so that whoever sees the socket close can start the next supervisor at once.
    await Promise.all([server?.close(), claim.release()]);
  }

  const requests = new EventEmitter();
  function drain() {
    const unfinished = [...instanceSet.byName.values()].reduce((sum, { instance }) => sum + instance.unfinished, 0);
    const live = counted(Math.max(unfinished, instanceSet.host.liveAgents()), 'run');
    if (!instanceSet.host.draining) {
      journal.info(`Draining: ${live} to finish, and no new one starts.`);
      void instanceSet.drain().then(() => requests.emit('stop'));
    }
    return { message: `The supervisor (pid ${process.pid}) will exit once it has finished ${live}.` };
  }

  try {
    if (metricsPort !== undefined) metrics = await (await import('./metrics.ts')).serveMetrics(metricsPort, overview);
    server = await serve(env, handlersOf(instanceSet, overview, drain));
    fixing = repairSocket(server, home, journal);
  } catch (error) {
    await close();
    throw error;
  }
  overview.server = server;
  instanceSet.reload();
  journal.info(`Supervising ${counted(instanceSet.byName.size, 'instance')} of ${home} as pid ${process.pid}.`);
  if (instanceSet.byName.size === 0) journal.info('Run `ccloop init` in a clone, and the instance starts at once.');
  if (metrics) journal.info(`Metrics are at http://127.0.0.1:${metrics.port}/metrics`);

  const stopped = once(requests, 'stop').then(async () => {
    const live = instanceSet.host.liveAgents();
    await close();
    const left = live > 0 ? `, leaving ${counted(live, 'agent')} running for the next supervisor to adopt` : '';
    journal.info(`Stopped${left}.`);
  });
  return {
    stopped,
    stop() {
      requests.emit('stop');
      return stopped;
    },
  };
}

/** No command could find a supervisor whose socket was deleted. */
function repairSocket(server: Server, home: string, journal: Journal): NodeJS.Timeout {
  const fix = async (): Promise<void> => {
    // With the lock gone too, the whole home was removed, and it may be another supervisor's by now.
    if (existsSync(server.path) || holderOf(lockOf(home))?.pid !== process.pid) return;
    await server.listen();
    journal.warn(`${server.path} was deleted, and has been made again.`);
  };
  const timer = setInterval(() => {
    fix().catch((error: unknown) => {
      clearInterval(timer);
      journal.error(`Cannot listen again, so restart the supervisor: ${messageOf(error)}`);
    });
  }, SECOND);
  return timer.unref();
}
