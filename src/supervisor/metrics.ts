import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Counter, collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { AccountRow, InstanceRow } from '../overview/rows.ts';
import { messageOf } from '../text/errors.ts';
import { SECOND } from '../text/time.ts';
import { STATES } from '../workflow/task.ts';
import type { Overview } from './overview.ts';

export interface Metrics {
  port: number;
  close(): void;
}

/** Serves `/metrics` and `/healthz` on loopback. Port 0 takes any that is free. */
export async function serveMetrics(port: number, overview: Overview): Promise<Metrics> {
  const ofProcess = new Registry();
  collectDefaultMetrics({ register: ofProcess });
  const server = createServer(async (request, response) => {
    const answer = (status: number, body: string) =>
      response.writeHead(status, { 'content-type': ofProcess.contentType }).end(body);
    try {
      const path = request.url?.split('?')[0];
      if (path === '/healthz') return answer(200, overview.instanceSet.host.draining ? 'draining\n' : 'ok\n');
      if (path !== '/metrics') return answer(404, 'Try /metrics or /healthz.\n');
      await overview.refreshAccounts();
      return answer(200, await Registry.merge([measure(overview), ofProcess]).metrics());
    } catch (error) {
      return answer(500, `${messageOf(error)}\n`);
    }
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((error) => {
    throw new Error(`Cannot serve metrics on port ${port} (${messageOf(error)}). Choose another --metrics-port.`);
  });
  return { port: (server.address() as AddressInfo).port, close: () => server.close().closeAllConnections() };
}

/** Made anew for each scrape, so that what has gone leaves no series behind. */
function measure(overview: Overview): Registry {
  const registry = new Registry();
  const options = (name: string, help: string, labelNames: string[]) => ({
    name: `ccloop_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const gauge = (name: string, help: string, ...labels: string[]) => new Gauge(options(name, help, labels));
  const counter = (name: string, help: string, ...labels: string[]) => new Counter(options(name, help, labels));
  const { instances, accounts, tasks } = overview.snapshot();
  const { host, byName } = overview.instanceSet;

  gauge('runs_live', 'Agents that are running').set(host.liveAgents());
  gauge('runs_limit', 'maxRuns').set(host.config().maxRuns);

  // Prometheus keeps the label `instance` for the address that it scrapes.
  const ticks = counter('ticks_total', 'Ticks since the supervisor started', 'name', 'result');
  const started = counter('runs_started_total', 'Runs started since the supervisor started', 'name');
  const lastTick = gauge('last_tick_seconds', 'How long the last tick took', 'name');
  for (const [name, supervised] of byName) {
    for (const result of ['passed', 'failed'] as const) ticks.inc({ name, result }, supervised.ticks[result]);
    started.inc({ name }, supervised.ticks.started);
    lastTick.set({ name }, supervised.ticks.lastMs / SECOND);
  }

  const inState = gauge('tasks', 'Tasks in each state', 'name', 'state');
  const healthy = gauge('instance_health', '1 for the health that the instance has', 'name', 'health');
  const spent = gauge('instance_spent_today_usd', 'Cost of runs since midnight', 'name');
  const quotaLeft = gauge('github_quota_remaining', "Requests left to the instance's token", 'name');
  for (const { name, health, spentTodayUsd, quota } of instances) {
    for (const state of STATES) inState.set({ name, state }, 0);
    for (const each of InstanceRow.shape.health.options) healthy.set({ name, health: each }, Number(each === health));
    spent.set({ name }, spentTodayUsd);
    if (quota) quotaLeft.set({ name }, quota.remaining);
  }
  for (const { instance, state } of tasks) inState.inc({ name: instance, state });

  const accountState = gauge('account_state', '1 for the state that the account is in', 'account', 'state');
  const queue = gauge('account_waiting', 'Instances that wait for the account', 'account');
  const charged = gauge('account_spent_today_usd', 'Cost of runs since midnight', 'account');
  const used = gauge('account_usage_ratio', 'Share of a usage window, as last reported', 'account', 'window');
  for (const { name: account, state, waiting, spentTodayUsd, windows } of accounts) {
    for (const each of AccountRow.shape.state.options)
      accountState.set({ account, state: each }, Number(each === state));
    queue.set({ account }, waiting.length);
    charged.set({ account }, spentTodayUsd);
    if (windows?.fiveHour) used.set({ account, window: 'five_hour' }, windows.fiveHour.used);
    if (windows?.weekly) used.set({ account, window: 'weekly' }, windows.weekly.used);
  }
  return registry;
}
