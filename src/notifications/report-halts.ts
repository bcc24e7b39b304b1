// Whatever stops work reaches a person: once when it begins, and once when it is over.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { readNotifySettings } from '../config/settings.ts';
import type { InstanceContext, InstanceCore } from '../instances/context.ts';
import type { Pass } from '../instances/tick/pass.ts';
import type { RunManager } from '../runs/run-manager.ts';
import { secretHider, secretValues } from '../secrets/secrets.ts';
import { readStoredOr, writeStored } from '../storage/stored.ts';
import { clockTime } from '../text/time.ts';
import { fenced, head, paragraphs } from '../text/words.ts';
import { failsRepeatedly } from '../workflow/run.ts';
import { type Cause, Halt, nextHalts, type Progress } from './halts.ts';
import { hasUnsent } from './outbox.ts';
import { retryNotices, type Sender, tellOperator } from './tell-operator.ts';

export interface TickFindings {
  /** Absent if the tick failed before it had seen the tasks. */
  pass?: Pass;
  failure?: string;
}

const Stored = z.object({ halts: z.array(Halt) });

export async function reportHalts(
  core: InstanceCore,
  context: InstanceContext | undefined,
  manager: RunManager,
  findings: TickFindings,
): Promise<void> {
  const path = join(core.stateDir, 'halts.json');
  const known = readStoredOr(path, Stored, (text) => core.logFile.write({ kind: 'warn', text }))?.halts ?? [];
  const found = causesOf(manager, findings);
  if (known.length + found.length === 0 && !hasUnsent(core.stateDir)) return;

  const sender = context ?? senderWithoutSettings(core);
  const now = Date.now();
  const causes = found.map(({ reason, tasks }) => ({ reason: sender.hide(reason), tasks }));
  const { standing, due, over } = nextHalts(known, causes, progressOf(manager, findings), now);
  const save = (halts: Halt[]) => (halts.length > 0 ? writeStored(path, { halts }) : rmSync(path, { force: true }));

  await retryNotices(sender);
  // On disk first: its time is in the key, by which a notice is sent once even across a crash.
  if (due.length > 0) save([...standing, ...over]);
  for (const halt of due) {
    const text = `Work has stopped${whoseOf(halt, findings)}. ${causeOf(halt.reason)}\nFor more, run: ccloop doctor ${core.name}`;
    await tellOperator(sender, { key: `halted ${halt.topic} ${halt.since}`, event: 'halted', text });
    halt.told = true;
  }
  for (const { topic, since, reason } of over) {
    const text = `What stopped work at ${clockTime(since, now)} is over. It was: ${head(causeOf(reason), 200)}`;
    await tellOperator(sender, { key: `resumed ${topic} ${since}`, event: 'resumed', text });
  }
  if (JSON.stringify(standing) !== JSON.stringify(known)) save(standing);
  if (context && findings.pass) await tellStrandedTasks(context, manager, standing);
}

function causesOf(manager: RunManager, { pass, failure }: TickFindings): Cause[] {
  // Whatever else fails then has the same cause.
  if (!pass) return failure ? [{ reason: failure, tasks: [] }] : [];
  const held = [...pass.blockers].flatMap(([task, { reason, needsPerson }]) =>
    needsPerson ? [{ reason, tasks: [task] }] : [],
  );
  const failing = manager.activeRuns.flatMap((active) => {
    const retry = manager.retryStateOf(active);
    return retry?.failed && failsRepeatedly(active.run) ? [{ reason: retry.reason, tasks: [active.run.task.id] }] : [];
  });
  return [...held, ...failing, ...(pass.failure ? [{ reason: pass.failure, tasks: [] }] : [])];
}

function progressOf(manager: RunManager, { pass }: TickFindings): Progress | undefined {
  const failing = manager.runs.filter(failsRepeatedly).map(({ task }) => task.id);
  return pass && { started: pass.started, waiting: new Set([...pass.blockers.keys(), ...failing]) };
}

/** A claimed task looks as if an agent were at work on it. A queued one says nothing false, and gets no comment. */
async function tellStrandedTasks(context: InstanceContext, manager: RunManager, halts: Halt[]): Promise<void> {
  for (const active of manager.activeRuns) {
    const { id, task, phase, announced } = active.run;
    const halt = halts.find(({ told, tasks }) => told && tasks.includes(task.id));
    const reason = manager.retryStateOf(active)?.reason;
    if (!halt || !reason || announced || phase === 'claiming' || !failsRepeatedly(active.run)) continue;
    const summary = `${context.rules.worker.name} cannot go on with this until the following is fixed. It keeps trying, and no work is lost.`;
    try {
      await active.context.tracker.announce?.(task.id, paragraphs(summary, fenced(reason)), `${id}-halted`);
      active.save({ announced: true });
    } catch {
      // The cause itself may stand in the way. The next tick tries again.
    }
  }
}

function whoseOf({ tasks }: Halt, { pass }: TickFindings): string {
  const only = tasks.length === 1 && pass?.entries.find(({ task }) => task.id === tasks[0]);
  return only ? ` on ${only.task.ref}` : tasks.length > 1 ? ` on ${tasks.length} tasks` : '';
}

function causeOf(reason: string): string {
  return reason.replace(/^held back: /, '').replace(/(?<![.`])$/, '.');
}

function senderWithoutSettings({ name, stateDir, host, logFile }: InstanceCore): Sender {
  const { settings, variables: env } = readNotifySettings(stateDir, host.env);
  const hide = secretHider(secretValues(env));
  return { name, stateDir, settings, env, hide, log: (kind, text) => logFile.write({ kind, text: hide(text) }) };
}
