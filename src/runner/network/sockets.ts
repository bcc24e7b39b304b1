import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, isIP, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { Environment } from '../../processes/spawn.ts';
import { collectBehind } from '../memory.ts';

/** Connects to the first of these addresses that answers, and looks nothing up. */
export function connectToAny(addresses: string[], port: number): Promise<Socket> {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  const socket = connect({
    host: 'checked.invalid',
    port,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: 2000,
    lookup: (_host, _options, done) => process.nextTick(done, null, all),
  });
  return opened(socket);
}

export async function opened(socket: Socket, event = 'connect'): Promise<Socket> {
  // Its users learn of a failure from `close`.
  socket.on('error', () => {});
  await once(socket, event);
  return socket.setNoDelay();
}

/** TLS on an open socket, trusting what the instance trusts. */
export async function secured(socket: Socket, host: string, env: Environment): Promise<Socket> {
  const tls = await import('node:tls');
  const extra = env.NODE_EXTRA_CA_CERTS;
  const ca = extra ? [...tls.rootCertificates, readFileSync(extra, 'utf8')] : undefined;
  return opened(tls.connect({ socket, host, servername: isIP(host) ? undefined : host, ca }), 'secureConnect');
}

/** Copies both ways. One side may finish sending while the other goes on. */
export function splice(a: Duplex, b: Duplex): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const) {
    from.allowHalfOpen = true;
    const abandon = () => (from.readableEnded ? to.end(() => to.destroy()) : to.destroy());
    if (from.destroyed) abandon();
    else collectBehind(from).on('close', abandon).pipe(to);
  }
}
