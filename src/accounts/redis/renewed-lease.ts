import { spawn } from 'node:child_process';
import { self } from '../../processes/identity.ts';
import { programPath } from '../../processes/programs.ts';
import type { Environment } from '../../processes/spawn.ts';
import type { Lease, LeaseRunner } from '../store.ts';
import { evict } from './evict.ts';
import type { Holders, LeaseEntry } from './lease-renewer.ts';

/** A lease on the server, renewed by a lease renewer: a process of its own, since the runner may outlive this one. */
export function renewedLease(entry: LeaseEntry, { NODE_EXTRA_CA_CERTS }: Environment): Lease {
  // Not runProgram: this one must outlive its parent. The entry goes over the channel, since argv is public.
  const renewer = spawn(process.execPath, [programPath('lease-renewer')], {
    cwd: '/',
    env: { NODE_EXTRA_CA_CERTS },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  let runner: LeaseRunner | undefined;

  const gone = new Promise<false>((resolve) => {
    renewer.on('error', () => resolve(false)).on('exit', () => resolve(false));
  });
  // If the lease renewer is killed, the lease will run out under the runner.
  void gone.then(() => evict(runner)).catch(() => {});

  let lastRequest = Promise.resolve(true);
  /** Resolves to whether the lease is in force for the new holders. */
  function request(holders: Holders): Promise<boolean> {
    lastRequest = lastRequest.then(async () => {
      if (!renewer.connected) return false;
      renewer.ref();
      const answer = new Promise<boolean>((resolve) => renewer.once('message', (held) => resolve(held === true)));
      renewer.send({ entry, holders });
      const held = await Promise.race([answer, gone]);
      renewer.unref();
      renewer.channel?.unref();
      return held;
    });
    return lastRequest;
  }
  void request({ parent: self() });

  return {
    async handTo(next) {
      const { identity, tag, lossMark } = next;
      if (!(await request({ runner: { identity, tag, lossMark }, parent: self() }))) {
        throw new Error('The account lease was lost before the run could start. Check the account lock server.');
      }
      runner = { identity, tag, lossMark };
    },
    async release() {
      await request({ runner });
    },
  };
}
