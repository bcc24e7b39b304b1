import type { Network } from './access.ts';

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\]|0\.0\.0\.0)$/;

interface Wanted {
  ports: readonly number[];
  hosts: readonly string[];
  /** The model's addresses. */
  endpoints: readonly string[];
  registries: readonly string[];
}

/** A gateway or a registry that the user runs on loopback is forwarded. Only the model is added to a list of hosts. */
export function networkOf({ ports, hosts, endpoints, registries }: Wanted, ownLoopback: boolean): Network {
  const local = urlsOf([...endpoints, ...registries]).filter(isLoopback);
  const models = urlsOf(endpoints).filter((url) => !isLoopback(url));
  const portOf = ({ port, protocol }: URL): number => Number(port || (protocol === 'https:' ? 443 : 80));
  return {
    ownLoopback,
    ports: [...new Set([...ports, ...local.map(portOf)])],
    hosts: hosts.length > 0 ? [...new Set([...hosts, ...models.map(({ hostname }) => hostname)])] : undefined,
  };
}

function urlsOf(addresses: readonly string[]): URL[] {
  return addresses.filter((address) => URL.canParse(address)).map((address) => new URL(address));
}

function isLoopback({ hostname }: URL): boolean {
  return LOOPBACK.test(hostname);
}
