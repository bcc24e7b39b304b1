import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { isIP } from 'node:net';
import { networkInterfaces } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Environment } from '../../processes/spawn.ts';
import type { Network } from '../../sandbox/access.ts';
import { Refusal } from '../../text/errors.ts';
import { SECOND } from '../../text/time.ts';
import { addressRefusal, hostRefusal, isLoopback, literalAddresses, type Target } from './rules.ts';
import { upstreamFor } from './variables.ts';

/** Behind a proxy, the machine's own name server may never answer. */
const LOOKUP_PATIENCE = 3 * SECOND;
const MOST_REMEMBERED = 1000;

/** Straight to addresses that were checked, or through the instance's proxy. */
export type Route = { addresses: string[] } | { upstream: URL };
/** Throws a `Refusal` for a target that the run may not reach. */
export type Router = (scheme: 'http' | 'https', target: Target) => Promise<Route>;

export function router(network: Network, env: Environment): Router {
  const unanswered = new Set<string>();
  const resolveIfPossible = async (host: string): Promise<string[]> => {
    if (unanswered.has(host)) return [];
    const addresses = await Promise.race([resolve(host).catch(() => []), sleep(LOOKUP_PATIENCE)]);
    if (!addresses && unanswered.size < MOST_REMEMBERED) unanswered.add(host);
    return addresses ?? [];
  };

  return async (scheme, target) => {
    refuse(hostRefusal(target, network));
    const upstream = upstreamFor(env, scheme, target);
    const addresses = literalAddresses(target.host) ?? (await (upstream ? resolveIfPossible : resolve)(target.host));
    for (const address of addresses) refuse(addressRefusal(target, address, await ownAddresses(address), network));
    return upstream && !addresses.some(isLoopback) ? { upstream } : { addresses };
  };
}

function refuse(sentence: string | undefined): void {
  if (sentence) throw new Refusal(sentence);
}

async function resolve(host: string): Promise<string[]> {
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

/**
 * Node lists no interface that lacks a carrier, such as an idle docker0. So the system is also asked from which
 * address it would reach `peer`, which sends nothing.
 */
async function ownAddresses(peer: string): Promise<string[]> {
  const listed = Object.values(networkInterfaces()).flatMap((each = []) => each.map(({ address }) => address));
  const socket = createSocket(isIP(peer) === 6 ? 'udp6' : 'udp4');
  try {
    socket.connect(9, peer);
    await once(socket, 'connect');
    return [...listed, socket.address().address];
  } catch {
    return listed;
  } finally {
    socket.close();
  }
}
