// Preloaded, it makes ccloop take its macOS branches, and notes each call of ps in the file that PS_CALLS names.
const childProcess = require('node:child_process');
const { appendFileSync } = require('node:fs');

Object.defineProperty(process, 'platform', { value: 'darwin' });
const { spawnSync } = childProcess;
childProcess.spawnSync = (program, args, options) => {
  if (program === '/bin/ps') appendFileSync(process.env.PS_CALLS, `${args.join(' ')}\n`);
  return spawnSync(program, args, options);
};
require('node:module').syncBuiltinESMExports();
