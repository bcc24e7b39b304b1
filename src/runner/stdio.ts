// The program is given none of the runner's files, since it could open them again through /dev/fd and rewrite them.
import { type ChildProcess, spawnSync } from 'node:child_process';
import { closeSync, constants, copyFileSync, openSync, readFileSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';

const SYSTEM_PATH = '/usr/bin:/bin:/run/current-system/sw/bin';

interface Stdio {
  ends: (number | 'pipe')[];
  /** Feeds the child its prompt, and gives what it prints. */
  connect(child: ChildProcess): { stream: Readable; stderr: Readable };
}

/** Node's own pipes are sockets, on which `echo >/dev/stderr` fails on Linux. There it gets real ones. */
export function openStdio(dir: string): Stdio {
  return (process.platform === 'linux' && realPipes(dir)) || sockets(dir);
}

/** Nothing if the file system has no named pipes. */
function realPipes(dir: string): Stdio | undefined {
  const [input, out, err] = [join(dir, '.stdin'), join(dir, '.stdout'), join(dir, '.stderr')];
  try {
    if (spawnSync('mkfifo', ['-m', '600', out, err], { env: { PATH: SYSTEM_PATH } }).status !== 0) return undefined;
    copyFileSync(join(dir, 'prompt'), input);
    const reader = (path: string) =>
      new Socket({ fd: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK), writable: false });
    const output = { stream: reader(out), stderr: reader(err) };
    const ends = [openSync(input, 'r'), openSync(out, 'w'), openSync(err, 'w')];
    return {
      ends,
      connect() {
        for (const end of ends) closeSync(end);
        return output;
      },
    };
  } finally {
    for (const path of [input, out, err]) rmSync(path, { force: true });
  }
}

function sockets(dir: string): Stdio {
  return {
    ends: ['pipe', 'pipe', 'pipe'],
    connect({ stdin, stdout, stderr }) {
      if (!stdin || !stdout || !stderr) throw new Error('The program has no pipes.');
      // A program need not read its prompt.
      stdin.on('error', () => {}).end(readFileSync(join(dir, 'prompt')));
      return { stream: stdout, stderr };
    },
  };
}
