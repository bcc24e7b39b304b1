import { spawn } from 'node:child_process';
import { self } from '../../processes/identity.ts';
import { programPath } from '../../processes/programs.ts';
import type { Environment } from '../../processes/spawn.ts';
import type { Lease, LeaseRunner } from '../store.ts';
import { evict } from './evict.ts';
import type { Charge, LeaseTerms } from './lease-renewer.ts';

/** A lease on the server, renewed by a lease renewer: a process of its own, since the runner may outlive this one. */
export function renewedLease(terms: LeaseTerms, { NODE_EXTRA_CA_CERTS }: Environment): Lease {
  // Not runProgram: this one must outlive its parent. The terms go over the channel, since argv is public.
  const keeper = spawn(process.execPath, [programPath('lease-renewer')], {
    cwd: '/',
    env: { NODE_EXTRA_CA_CERTS },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  let runner: LeaseRunner | undefined;

  const gone = new Promise<false>((resolve) => {
    keeper.on('error', () => resolve(false)).on('exit', () => resolve(false));
  });
  // If the lease renewer is killed, the lease will run out under the runner.
  void gone.then(() => evict(runner)).catch(() => {});

  let lastOrder = Promise.resolve(true);
  /** Resolves to whether the lease is in force under the new charge. */
  function order(charge: Charge): Promise<boolean> {
    lastOrder = lastOrder.then(async () => {
      if (!keeper.connected) return false;
      keeper.ref();
      const answer = new Promise<boolean>((resolve) => keeper.once('message', (held) => resolve(held === true)));
      keeper.send({ terms, charge });
      const held = await Promise.race([answer, gone]);
      keeper.unref();
      keeper.channel?.unref();
      return held;
    });
    return lastOrder;
  }
  void order({ parent: self() });

  return {
    async handTo(next, { keep = false } = {}) {
      const { identity, tag, lossMark } = next;
      if (!(await order({ runner: { identity, tag, lossMark }, parent: keep ? self() : undefined }))) {
        throw new Error('The account lease was lost before the run could start. Check the account lock server.');
      }
      runner = { identity, tag, lossMark };
    },
    async release() {
      await order({ runner });
    },
  };
}
