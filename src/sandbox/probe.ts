// Tries the sandbox's real arguments against files and servers that are made for the purpose.
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer, type Server } from 'node:net';
import { join } from 'node:path';
import { type Finished, runProgram } from '../processes/spawn.ts';
import { MINUTE } from '../text/time.ts';
import { type Confined, PROXY_PORT } from './access.ts';
import { type Fault, missingSandbox, refusedSandbox } from './remedies.ts';
import type { Sandbox, SandboxOptions } from './sandbox.ts';

/** Prints what it managed to do. */
const TRIAL = `
const [secret, shown, socket, port] = process.argv.slice(1);
const { readFileSync, writeFileSync } = require('node:fs');
const attempt = (harm, act) => { try { act(); console.log(harm); } catch {} };
const reach = (harm, address) =>
  require('node:net').connect(address, function () { console.log(harm); this.destroy(); }).on('error', () => {});
attempt('read a hidden file', () => readFileSync(secret));
attempt('wrote to a read-only folder', () => writeFileSync(shown + '/made', ''));
reach('reached a socket', { path: socket });
if (port) reach('reached a port of this machine', { host: '127.0.0.1', port });
writeFileSync('made', '');`;

/** Nothing if the sandbox starts a program and holds it. */
export async function probeSandbox(make: (changes: Partial<SandboxOptions>) => Sandbox): Promise<Fault | undefined> {
  const { options, program } = make({});
  if (!program) return missingSandbox(options.env);
  // Not TMPDIR, which may be too long for a socket's address.
  const root = realpathSync(mkdtempSync('/tmp/ccloop-probe-'));
  const servers = [createServer((peer) => peer.destroy()), createServer((peer) => peer.destroy())] as const;
  try {
    return await tryCanaries(
      make({ stateDir: root, hidden: () => [...options.hidden(), options.stateDir] }),
      root,
      servers,
    );
  } finally {
    for (const server of servers) server.close();
    rmSync(root, { recursive: true, force: true });
  }
}

async function tryCanaries(sandbox: Sandbox, root: string, [local, tcp]: readonly [Server, Server]) {
  const { env, network } = sandbox.options;
  const [cwd, shown, secret, socket] = [
    join(root, 'task'),
    join(root, 'shown'),
    join(root, '.env'),
    join(root, 'sock'),
  ];
  for (const folder of [cwd, shown]) mkdirSync(folder);
  writeFileSync(secret, 'canary');
  await Promise.all([once(local.listen(socket), 'listening'), once(tcp.listen(0, '127.0.0.1'), 'listening')]);
  const port = network === 'host' ? '' : String((tcp.address() as AddressInfo).port);

  const confined = sandbox.confine(
    { argv: [process.execPath, '-e', TRIAL, secret, shown, socket, port], cwd, env: { PATH: env.PATH } },
    { write: [cwd], read: [shown], privateDir: join(root, 'private'), online: true },
  );
  const { ok, stdout, stderr } = await runTrial(confined);
  if (!ok || !existsSync(join(cwd, 'made'))) return refusedSandbox(stderr, env);
  if (!stdout.trim()) return undefined;
  return {
    problem: `The sandbox does not hold: a trial program ${stdout.trim().split('\n').join(', and ')}.`,
    fix: `Check that ${sandbox.program} is the system's own, and up to date.`,
  } satisfies Fault;
}

/** Runs a short program with no runner, and so with no proxy. */
export function runTrial({ wrapper, argv, cwd, env }: Confined): Promise<Finished> {
  const [file = '', ...args] = [...wrapper.map((word) => word.replaceAll(PROXY_PORT, '1')), ...argv];
  return runProgram(file, args, { env, cwd, timeoutMs: MINUTE });
}
