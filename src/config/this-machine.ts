import { getServers } from 'node:dns';
import { readdirSync, realpathSync } from 'node:fs';
import { BlockList, isIPv4 } from 'node:net';
import { type NetworkInterfaceInfo, networkInterfaces, userInfo } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { Environment } from '../processes/spawn.ts';
import type { Machine } from '../secrets/machine.ts';

const HOMES = ['/home', '/Users', '/mnt/c/Users'];
/** Countless machines have these users and folders, so they tell of none. */
const COMMON_USER =
  /^(?:root|user|admin|app|node|ubuntu|debian|ec2-user|runner|git|dev|test|build|deploy|postgres|www-data|linuxbrew|ccloop|shared|public|default)$/i;
const COMMON_FOLDER = /^(?:\/private)?(?:\/[^/]*|\/(?:usr|var|etc|dev|run|home|Users)\/[^/]+|\/mnt\/[a-z])$|^\/usr\//;
const PRIVATE_RANGES = ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', 'fc00::/7'];

/** `folders` are those that ccloop uses here. What lies beside them is this machine's too. */
export function thisMachine(folders: readonly string[], env: Environment, interfaces = interfacesHere()): Machine {
  const used = withRealPaths([...folders, env.TMPDIR ?? '/tmp']).flatMap(withParents);
  const homes = HOMES.flatMap((parent) =>
    (orNothing(() => readdirSync(parent)) ?? []).map((name) => join(parent, name)),
  );
  const names = [orNothing(() => userInfo().username), env.USER, basename(env.HOME ?? '')];
  const addresses = addressesOf(interfaces, [...getServers(), ...Object.values(env)].join(' '));
  return {
    folders: [
      ...used.filter((folder) => !COMMON_FOLDER.test(folder)),
      ...homes.filter((home) => !COMMON_USER.test(basename(home))),
    ],
    userNames: names.flatMap((name) => (name && name !== 'home' && !COMMON_USER.test(name) ? name : [])),
    hasAddress: (address) => addresses.check(address, familyOf(address)),
  };
}

/** A program that asks where it is gets the path with no links in it. */
export function withRealPaths(paths: readonly string[]): string[] {
  return [...new Set(paths.flatMap((path) => [path, orNothing(() => realpathSync(path)) ?? path]))];
}

function withParents(path: string): string[] {
  return dirname(path) === path ? [] : [path, ...withParents(dirname(path))];
}

type Interface = Pick<NetworkInterfaceInfo, 'address' | 'internal'>;

function interfacesHere(): Interface[] | undefined {
  return orNothing(() => Object.values(networkInterfaces()).flatMap((some) => some ?? []));
}

/** Its own addresses, and the private networks that it is on or that `configured` names, such as a proxy's. */
function addressesOf(interfaces: Interface[] | undefined, configured: string): BlockList {
  const isPrivate = new BlockList();
  for (const [network = '', bits] of PRIVATE_RANGES.map((range) => range.split('/'))) {
    isPrivate.addSubnet(network, Number(bits), familyOf(network));
  }
  if (!interfaces) return isPrivate;

  const found = new BlockList();
  const own = interfaces.flatMap(({ address, internal }) => (internal ? [] : address));
  const named = (configured.match(/\b(?:\d{1,3}\.){3}\d{1,3}\b(?!\/\d)/g) ?? []).filter((word) => isIPv4(word));
  for (const address of [...own, ...named.filter((one) => isPrivate.check(one))]) {
    const family = familyOf(address);
    const hasNeighbours = family === 'ipv4' ? isPrivate.check(address) : !address.startsWith('fe80');
    if (hasNeighbours) found.addSubnet(address, family === 'ipv4' ? 16 : 64, family);
    else found.addAddress(address, family);
  }
  return found;
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return address.includes(':') ? 'ipv6' : 'ipv4';
}

function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
