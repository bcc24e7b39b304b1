// The detached process that runs one program and holds it to its limits. runner.ts starts it. There is one for each
// run, so it loads as little as it can.
import { readFileSync } from 'node:fs';
import { runProgram } from './run-program.ts';
import { GO, type StartRequest } from './start-request.ts';

// Node's own answer to this signal is to open a debugger.
process.on('SIGUSR1', () => {});

// Waits for the word to start. stdin also ends if the parent dies, but then without the word.
const [request = '', word] = readFileSync(0, 'utf8').split('\n');
if (word === GO) void runProgram(JSON.parse(request) as StartRequest).finally(() => process.exit());
