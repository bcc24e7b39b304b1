import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { leaseAccount } from '../accounts/availability.ts';
import { type AgentConfig, accountKey } from '../config/agent-config.ts';
import type { InstanceContext } from '../instances/context.ts';
import { wasNotified } from '../notifications/outbox.ts';
import { tellOperator } from '../notifications/tell-operator.ts';
import { stopRunner } from '../runner/runner.ts';
import { listFolder } from '../storage/files.ts';
import { cacheDir } from '../storage/state-dir.ts';
import { isoTime, MINUTE } from '../text/time.ts';
import { askAgent } from './call-agent.ts';
import { newRunId } from './run-store.ts';

const PROBE_SPACING = 10 * MINUTE;
const FOLDER_PREFIX = 'probe-';

/** Tries a parked account with the smallest possible question, so that no task is claimed just to find out. */
export async function probe(context: InstanceContext, agentConfig: AgentConfig, account: string): Promise<void> {
  const { kind } = agentConfig.agent;
  const key = accountKey(kind, account);
  const lease = await leaseAccount(context, kind, account, 'probe');
  if (!lease) return;
  const dir = join(cacheDir(context.stateDir), `${FOLDER_PREFIX}${newRunId(Date.now())}`);
  try {
    // Booked before it starts, like every launch: a probe that crashes is not repeated at once.
    const probeAt = isoTime(Date.now() + PROBE_SPACING);
    const store = await context.accounts();
    const { parked } = await store.update(key, (health) => ({
      ...health,
      parked: health.parked && { ...health.parked, probeAt },
    }));
    const ending = await askAgent(context, { agentConfig, lease, dir, prompt: 'Reply with the one word: OK' });
    if (ending.kind !== 'completed') return;
    const text = `${key} works again.`;
    context.log('info', text);
    const wasTold = parked && wasNotified(context.stateDir, `parked ${key} ${parked.since}`);
    if (wasTold) await tellOperator(context, { key: `resumed ${key} ${parked.since}`, event: 'resumed', text });
  } finally {
    await lease.lock?.release();
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Nobody waits for the answer to an earlier process's probe, and one that hangs would hold its account for good. */
export async function endStrayProbes(stateDir: string): Promise<void> {
  for (const name of listFolder(cacheDir(stateDir)).filter((each) => each.startsWith(FOLDER_PREFIX))) {
    const dir = join(cacheDir(stateDir), name);
    await stopRunner(dir);
    rmSync(dir, { recursive: true, force: true });
  }
}
