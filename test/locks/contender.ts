// Takes the mutex over and over. Inside, it writes an "in" and an "out" line to a journal that all contenders share.
import { appendFileSync } from 'node:fs';
import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises';
import { withMutex } from '../../src/locks/mutex.ts';

const [dir, journal, unlocked] = process.argv.slice(2);
const parent = process.ppid;

async function turn() {
  appendFileSync(journal, `in ${process.pid}\n`);
  await (Math.random() < 0.5 ? breathe() : sleep(1));
  appendFileSync(journal, `out ${process.pid}\n`);
}

while (process.ppid === parent) {
  await (unlocked ? turn() : withMutex(dir, turn));
  await sleep(Math.random() * 6);
}
