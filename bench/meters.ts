import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { programPath } from '../src/processes/programs.ts';
import { median } from './figures.ts';

export const CLI = programPath('ccloop');
export const BARE_NODE = ['-e', '0'];
const TIMEOUT_MS = 180_000;

export function runNode(args, env) {
  return promisify(execFile)(process.execPath, args, { env, cwd: env.HOME });
}

/**
 * The median wall time of each Node command, in ms. They take turns, so that a busy moment costs them all alike.
 * A command is its arguments, or a function from the round to them. Round 0 warms the caches and does not count.
 */
export async function race(commands, env, rounds) {
  const times = commands.map(() => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, command] of commands.entries()) {
      const start = performance.now();
      await runNode(typeof command === 'function' ? command(round) : command, env);
      if (round > 0) times[index].push(performance.now() - start);
    }
  }
  return times.map(median);
}

/** Starts a meter, which then reads the CPU used by a process and its ended children, in percent of one core. */
export function cpuMeter(pid) {
  const usedMs = () => {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ');
    return 10 * fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks), 0);
  };
  const [before, start] = [usedMs(), performance.now()];
  return () => (100 * (usedMs() - before)) / (performance.now() - start);
}

export function residentMb(pid) {
  return /VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
}

export function peakMb(pid) {
  return /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
}

/** Looks seldom, so as not to compete with what is measured. */
export async function until(isMet, everyMs = 100) {
  for (const deadline = Date.now() + TIMEOUT_MS; !(await isMet()); await sleep(everyMs)) {
    if (Date.now() > deadline) throw new Error(`Waited in vain for ${isMet}`);
  }
}
