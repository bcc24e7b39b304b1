// Preloaded into a real ccloop. Kills it at its DIE_AT-th step on disk under DIE_UNDER: before each rename or removal,
// and before and halfway through each append to a ledger.
const fs = require('node:fs');

const { DIE_AT, DIE_UNDER } = process.env;
const { openSync, writeFileSync } = fs;
const ledgers = new Set();
let steps = 0;

function step(lastAct) {
  if (++steps !== Number(DIE_AT)) return;
  lastAct?.();
  process.kill(process.pid, 'SIGKILL');
}

for (const name of ['renameSync', 'unlinkSync', 'appendFileSync']) {
  const real = fs[name];
  fs[name] = (path, ...rest) => {
    if (String(path).startsWith(DIE_UNDER) && !String(path).includes('/.locks/')) step();
    return real(path, ...rest);
  };
}
fs.openSync = (path, ...rest) => {
  const fd = openSync(path, ...rest);
  if (String(path).endsWith('events.jsonl')) ledgers.add(fd);
  else ledgers.delete(fd);
  return fd;
};
fs.writeFileSync = (file, text, ...rest) => {
  if (ledgers.has(file)) {
    step();
    step(() => writeFileSync(file, text.slice(0, text.length / 2)));
  }
  return writeFileSync(file, text, ...rest);
};
require('node:module').syncBuiltinESMExports();
