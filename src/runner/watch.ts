import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Agent, AgentEvent } from '../agents/agent.ts';
import type { Estimate } from '../agents/prices.ts';
import type { AgentResult, SessionTotals, Spend } from '../workflow/agent-result.ts';
import { LineFollower, readEnd, sizeOf, statOf } from './output.ts';
import { SessionFollower } from './session-follower.ts';
import { withinBounds } from './shown-events.ts';
import { readRunner } from './state.ts';
import { type Watch, waitForEnd } from './wait.ts';

const SPEND_INTERVAL_MS = 2000;
const KEPT_BYTES = 64 * 1024;

export type { Watch };

export interface AgentWatch extends Watch {
  /** The `sessionTotals` of the run that this one continues. */
  before?: SessionTotals;
  estimate: Estimate;
  /** Hears every few seconds what the agent has used so far. */
  onSpend?(spend: Spend): void;
  /** Hears of the conversation, once the agent has named it. */
  onSession?(session: string): void;
  onEvent(event: AgentEvent): void;
}

/** Follows an agent from its first line to its end, whoever started it and whether or not it still runs. */
export async function watchAgent(dir: string, agent: Agent, options: AgentWatch): Promise<AgentResult> {
  const { before, estimate, onSpend } = options;
  const record = readRunner(dir);
  const reader = agent.reader(before, { estimate, promptBytes: sizeOf(join(dir, 'prompt')) });
  const session = new SessionFollower(reader, agent.sessionFiles, record?.sessionFolder);
  const show = withinBounds(options.onEvent);
  let named: string | undefined;
  const stream = new LineFollower(join(dir, 'stream'), (line) => {
    for (const event of reader.read(line)) show(event);
    if (named) return;
    named = reader.session();
    if (named) options.onSession?.(named);
  });
  let toldAt = performance.now();
  const exit = await waitForEnd(dir, options, () => {
    if (stream.advance()) return true;
    if (performance.now() - toldAt < SPEND_INTERVAL_MS) return false;
    if (session.advance()) return true;
    toldAt = performance.now();
    onSpend?.(reader.spend());
    return false;
  });
  stream.finish();
  while (session.advance()) await setImmediate();
  return reader.result({
    ...exit,
    stderr: readEnd(join(dir, 'stderr'), KEPT_BYTES),
    isMute: stream.offset === 0,
    at: statOf(join(dir, 'stream'))?.mtime.getTime() ?? Date.now(),
    timeZone: record?.timeZone,
  });
}

export interface CommandResult {
  passed: boolean;
  /** It left no exit code, as after a reboot, so it has neither passed nor failed. */
  lost: boolean;
  output: string;
}

/** The same for a test or setup command. Its output is the end of stdout and then of stderr, 64 KB in all. */
export async function watchCommand(dir: string, watch: Watch): Promise<CommandResult> {
  const { code, cutoff } = await waitForEnd(dir, watch);
  const stream = join(dir, 'stream');
  const errors = readEnd(join(dir, 'stderr'), KEPT_BYTES - Math.min(statOf(stream)?.size ?? 0, KEPT_BYTES / 2));
  const parts = [
    readEnd(stream, KEPT_BYTES - Buffer.byteLength(errors)),
    errors,
    cutoff ? `The command was ended: ${cutoff.reason}\n` : '',
  ].filter(Boolean);
  return {
    passed: code === 0 && !cutoff,
    lost: code === undefined && !cutoff,
    output: parts.reduce(
      (output, part) => (!output || output.endsWith('\n') ? output + part : `${output}\n${part}`),
      '',
    ),
  };
}
