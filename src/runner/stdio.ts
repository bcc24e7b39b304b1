// The program is given none of the runner's files, since it could open them again through /dev/fd and rewrite them.
import { type ChildProcess, spawnSync } from 'node:child_process';
import { closeSync, constants, copyFileSync, existsSync, openSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { join } from 'node:path';
import type { Readable } from 'node:stream';

const SYSTEM_PATH = '/usr/bin:/bin:/run/current-system/sw/bin';
/** Node sets it on all that it opens itself. */
const CLOSE_ON_EXEC = 0o2000000;

interface Stdio {
  ends: (number | 'pipe')[];
  /** Feeds the child its prompt, and gives what it prints. */
  connect(child: ChildProcess): { stream: Readable; stderr: Readable };
}

/** Node's own pipes are sockets, on which `echo >/dev/stderr` fails on Linux. There it gets real ones. */
export function openStdio(dir: string): Stdio {
  if (process.platform !== 'linux') return sockets(dir);
  closeInherited();
  return realPipes(dir) ?? sockets(dir);
}

/** What the user's shell left open, such as the lock of `flock 200`, would be open inside the sandbox too. */
export function closeInherited(): void {
  for (const name of readdirSync('/proc/self/fdinfo')) {
    const path = `/proc/self/fdinfo/${name}`;
    if (Number(name) <= 2 || !existsSync(path)) continue;
    const flags = /^flags:\s*(\d+)/m.exec(readFileSync(path, 'utf8'))?.[1];
    if (flags && !(Number.parseInt(flags, 8) & CLOSE_ON_EXEC)) closeSync(Number(name));
  }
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
