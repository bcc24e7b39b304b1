import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';

/** Every process that a world starts inherits this variable, detached runners too. Its value is the world's folder. */
export const TAG = 'SCENARIO_WORLD';

export async function endStragglers(root) {
  // Again and again, because one may have forked since the last look.
  for (let pids = stragglers(root); pids.length > 0; pids = stragglers(root)) {
    for (const pid of pids) unlessGone(() => process.kill(pid, 'SIGKILL'));
    await setTimeout(10);
  }
}

/** The live processes that this world started. */
export function stragglers(root) {
  const entry = `${TAG}=${root}`;
  if (process.platform !== 'linux') {
    const table = execFileSync('ps', ['-xEww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: Infinity });
    return table.split('\n').flatMap((line) => (line.split(' ').includes(entry) ? [Number.parseInt(line, 10)] : []));
  }
  const isTagged = (pid) => readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0').includes(entry);
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && unlessGone(() => isTagged(pid)));
}

/** The live processes that have this word among their arguments. */
export function processesNaming(word) {
  if (process.platform !== 'linux') {
    const table = execFileSync('ps', ['-xww', '-o', 'pid=,command='], { encoding: 'utf8', maxBuffer: Infinity });
    return table.split('\n').flatMap((line) => (line.split(' ').includes(word) ? [Number.parseInt(line, 10)] : []));
  }
  const namesIt = (pid) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0').includes(word);
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && unlessGone(() => namesIt(pid)));
}

function unlessGone(act) {
  try {
    return act();
  } catch (error) {
    if (!['ESRCH', 'ENOENT', 'EACCES', 'EPERM'].includes(error.code)) throw error;
  }
}
