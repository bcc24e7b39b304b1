// The detached process that runs one program and holds it to its limits. runner.ts starts it. There is one for each
// run, so it loads as little as it can.
import { readFileSync } from 'node:fs';
import { GO, type Order } from './order.ts';
import { runProgram } from './run-program.ts';

// Node's own answer to this signal is to open a debugger.
process.on('SIGUSR1', () => {});

// The gate: stdin also ends if the parent dies, but then without the word.
const [order = '', word] = readFileSync(0, 'utf8').split('\n');
if (word === GO) void runProgram(JSON.parse(order) as Order).finally(() => process.exit());
