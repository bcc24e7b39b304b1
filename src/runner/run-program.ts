import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { KeepAwake } from '../processes/keep-awake.ts';
import { endTree, GRACE_MS } from '../processes/tree.ts';
import { messageOf } from '../text/errors.ts';
import { SECOND } from '../text/time.ts';
import type { AgentKind } from '../workflow/agent-result.ts';
import { Watchdog } from './limits.ts';
import { collectBehind, saveMemory } from './memory.ts';
import { LineFollower } from './output.ts';
import { startProgram } from './start-program.ts';
import type { StartRequest } from './start-request.ts';
import { streamingStderr } from './streamed-stderr.ts';

const POLL_MS = 100;
/** What can wait does so for this long, to leave the processor to the program's start. */
const START_MS = 500;
const CANNOT_RUN = 126;

/** A runner's whole life once it is told to start. `exit` is written last, when nothing of the run is left. */
export async function runProgram(request: StartRequest): Promise<void> {
  const { dir } = request;
  writeFileSync(join(dir, 'started'), '');
  let code = CANNOT_RUN;
  try {
    code = await supervise(request);
  } catch (error) {
    await endTree(request.identity, request.tag);
    appendFileSync(join(dir, 'stderr'), `Error: ${messageOf(error)}\n`);
  }
  replace(join(dir, 'exit'), `${code}\n`);
}

async function supervise(request: StartRequest): Promise<number> {
  const { dir, limits, identity, tag } = request;
  let cutOff: (reason: string) => void = () => {};
  const cutoff = new Promise<string>((resolve) => {
    cutOff = resolve;
  });
  process.on('uncaughtException', (error) => cutOff(`was ended, because its runner failed: ${messageOf(error)}`));
  // A stop or a shutdown signals the program too, and a second signal could cut its clean-up short.
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) {
    process.on(signal, () => setTimeout(cutOff, GRACE_MS, `was ended by ${signal}`));
  }

  const { exited, output } = await startProgram(request);
  // Also with no supervisor, as under cron. Not the program's PATH, to which the program may write.
  new KeepAwake({ PATH: '/usr/bin' }, () => {}).set(true);
  const watchdog = new Watchdog(limits);
  const append = (name: string, bytes: Buffer) => appendFileSync(join(dir, name), bytes, { mode: 0o600 });
  const record = request.streamedStderr ? streamingStderr(new RegExp(request.streamedStderr), append) : append;
  for (const name of ['stream', 'stderr'] as const) {
    collectBehind(output[name]).on('data', (bytes: Buffer) => {
      if (watchdog.admit(bytes.length)) record(name, bytes);
    });
  }
  const drained = Promise.allSettled(Object.values(output).map((each) => finished(each, { writable: false })));
  let catchUp = () => {};
  setTimeout(async () => {
    saveMemory();
    if (limits.agent) catchUp = await followPhase(dir, limits.agent, watchdog);
  }, START_MS);
  const poll = setInterval(() => {
    catchUp();
    const reason = existsSync(dir) ? watchdog.broken() : 'lost its folder';
    if (reason) cutOff(reason);
  }, POLL_MS);

  // A flood may be over before the next poll.
  const reason = await Promise.race([cutoff, exited.then(() => watchdog.flood())]);
  clearInterval(poll);
  if (reason) recordCutoff(dir, reason);
  await endTree(identity, tag);
  // A process that could not be found or ended may hold the pipes for ever.
  await Promise.race([drained, sleep(SECOND)]);
  return Promise.race([exited, sleep(SECOND, 137)]);
}

/** Gives a function that reads the stream up to its present end, and tells the watchdog what the agent is doing. */
async function followPhase(dir: string, kind: AgentKind, watchdog: Watchdog): Promise<() => void> {
  const reader = (await import('../agents/registry.ts')).agentOf(kind).reader();
  watchdog.enter(reader.phase());
  const stream = new LineFollower(join(dir, 'stream'), (line) => {
    reader.read(line);
    watchdog.enter(reader.phase());
  });
  return () => {
    while (stream.advance());
  };
}

function recordCutoff(dir: string, reason: string): void {
  const path = join(dir, 'cutoff.json');
  try {
    if (!wasRequested(path)) replace(path, `${JSON.stringify({ v: 1, reason, requested: false })}\n`);
  } catch {
    // A full disk may cost the reason, but must not keep the program alive.
  }
}

/** A stop that is under way keeps its own reason. */
function wasRequested(path: string): boolean {
  try {
    return JSON.parse(readFileSync(path, 'utf8')).requested === true;
  } catch {
    return false;
  }
}

function replace(path: string, text: string): void {
  rmSync(path, { force: true, recursive: true });
  writeFileSync(path, text, { mode: 0o600 });
}
