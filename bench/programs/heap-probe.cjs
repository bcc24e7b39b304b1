// Preloaded with --expose-gc. At each SIGUSR2 it adds the size of the live heap, in bytes, to ~/heap.
const { appendFileSync } = require('node:fs');

process.on('SIGUSR2', () => {
  globalThis.gc();
  appendFileSync(`${process.env.HOME}/heap`, `${process.memoryUsage().heapUsed}\n`);
});
