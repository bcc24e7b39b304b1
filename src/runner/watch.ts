import { join } from 'node:path';
import type { Agent, AgentEvent } from '../agents/agent.ts';
import type { AgentResult, Spend } from '../workflow/agent-result.ts';
import { LineFollower, readEnd, statOf } from './output.ts';
import { readRunner } from './state.ts';
import { type Watch, waitForEnd } from './wait.ts';

/** Far beyond real work. The rest of a flood is still read, for its result, but fills no log. */
const MOST_EVENTS = 100_000;
const ENOUGH: AgentEvent = { type: 'note', text: `Only the first ${MOST_EVENTS} events of a run are shown` };
const KEPT_BYTES = 64 * 1024;

export type { Watch };

export interface AgentWatch extends Watch {
  /** The `sessionTotals` of the run that this one continues. */
  before?: Spend;
  onEvent(event: AgentEvent): void;
}

/** Follows an agent from its first line to its end, whoever started it and whether or not it still runs. */
export async function watchAgent(dir: string, agent: Agent, options: AgentWatch): Promise<AgentResult> {
  const reader = agent.reader(options.before);
  let events = 0;
  const stream = new LineFollower(join(dir, 'stream'), (line) => {
    for (const event of reader.read(line)) {
      if (events <= MOST_EVENTS) options.onEvent(events++ < MOST_EVENTS ? event : ENOUGH);
    }
  });
  const exit = await waitForEnd(dir, options, () => stream.advance());
  stream.finish();
  return reader.result({
    ...exit,
    stderr: readEnd(join(dir, 'stderr'), KEPT_BYTES),
    isMute: stream.offset === 0,
    at: statOf(join(dir, 'stream'))?.mtime.getTime() ?? Date.now(),
    timeZone: readRunner(dir)?.timeZone,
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
