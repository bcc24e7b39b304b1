import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setInterval, setTimeout } from 'node:timers/promises';
import { type Held, holderOf, tryClaim } from '../locks/claims.ts';
import type { Environment } from '../processes/spawn.ts';
import { makeHome } from '../storage/home.ts';
import { messageOf } from '../workflow/errors.ts';
import { clockTime, SECOND } from '../workflow/time.ts';
import { counted } from '../workflow/words.ts';
import { Fleet } from './fleet.ts';
import { handlersOf } from './handlers.ts';
import { type Journal, type JournalFormat, openJournal } from './journal.ts';
import type { Metrics } from './metrics.ts';
import { Overview } from './overview.ts';
import { type Handlers, type Server, serve } from './server.ts';
import { socketPath } from './socket-path.ts';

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
const LONGEST_GOODBYE = 1.5 * SECOND;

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
  const fleet: Fleet = new Fleet(env, journal, {
    changed: (instance) => overview.changed(instance),
    log(line) {
      server?.log(line);
      journal.line(line);
    },
  });
  const overview = new Overview(fleet, notice);

  async function close() {
    overview.close();
    metrics?.close();
    await Promise.race([fleet.close(), setTimeout(LONGEST_GOODBYE, undefined, { ref: false })]);
    // Together, so that whoever sees the socket close can start the next supervisor at once.
    await Promise.all([server?.close(), claim.release()]);
  }

  const requests = new EventEmitter();
  function drain() {
    const live = counted(fleet.host.liveAgents(), 'run');
    if (!fleet.host.draining) {
      journal.info(`Draining: ${live} to finish, and no new one starts.`);
      void fleet.drain().then(() => requests.emit('stop'));
    }
    return { message: `The supervisor (pid ${process.pid}) will exit once it has finished ${live}.` };
  }

  try {
    if (metricsPort !== undefined) metrics = await (await import('./metrics.ts')).serveMetrics(metricsPort, overview);
    server = await keepServing(env, home, handlersOf(fleet, overview, drain), journal);
  } catch (error) {
    await close();
    throw error;
  }
  overview.server = server;
  fleet.reload();
  journal.info(`Supervising ${counted(fleet.members.size, 'instance')} of ${home} as pid ${process.pid}.`);
  if (fleet.members.size === 0) journal.info('Run `ccloop init` in a clone, and the instance starts at once.');
  if (metrics) journal.info(`Metrics are at http://127.0.0.1:${metrics.port}/metrics`);

  const stopped = once(requests, 'stop').then(async () => {
    const live = fleet.host.liveAgents();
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

/** Listens anew if the socket is deleted: no command could find this supervisor otherwise. Its clients stay connected. */
async function keepServing(env: Environment, home: string, handlers: Handlers, journal: Journal): Promise<Server> {
  const servers = [await serve(env, handlers)];
  const closing = new AbortController();
  const mend = async () => {
    for await (const path of setInterval(SECOND, socketPath(env), { signal: closing.signal, ref: false })) {
      // With the lock gone too, the whole home was removed, and it may be another supervisor's by now.
      if (existsSync(path) || holderOf(lockOf(home))?.pid !== process.pid) continue;
      servers.push(await serve(env, handlers));
      journal.warn(`${path} was deleted, and has been made again.`);
    }
  };
  const mending = mend().catch((error: unknown) => {
    if (!closing.signal.aborted) journal.error(`Cannot listen again, so restart the supervisor: ${messageOf(error)}`);
  });
  return {
    publish(changes) {
      for (const server of servers) server.publish(changes);
    },
    log(line) {
      for (const server of servers) server.log(line);
    },
    hasSubscribers: () => servers.some((server) => server.hasSubscribers()),
    async close() {
      closing.abort();
      // Not after `mending`: the socket must be gone before the next supervisor can make its own.
      await Promise.all(servers.splice(0).map((server) => server.close()));
      await mending;
      await servers.pop()?.close();
    },
  };
}
