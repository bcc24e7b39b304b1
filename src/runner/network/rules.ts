// Where a run may connect. No I/O.
import { BlockList, isIP } from 'node:net';
import type { Network } from '../../sandbox/access.ts';

export interface Target {
  /** A name in lower case, or an address in its usual spelling and without brackets. */
  host: string;
  port: number;
}

export const LOOPBACKS = ['127.0.0.1', '::1'];

const LONGEST_NAME = 253;
const LOOPBACK = subnets('127.0.0.0/8', '::1/128');
const UNSPECIFIED = subnets('0.0.0.0/8', '::/128');
/** With the addresses at which some clouds hand out a machine's credentials, as most do at a link-local one. */
const LINK_LOCAL = subnets('169.254.0.0/16', 'fe80::/10', 'fd00:ec2::254/128', '100.100.100.200/32');
/** IPv4 inside IPv6: mapped, translated, compatible, or by NAT64. */
const WRAPPED_IPV4 = /^(?:::ffff:0:|::ffff:|::|64:ff9b::)([\da-f]{1,4}):([\da-f]{1,4})$/;

/** Reads `host:port` as a URL would, so that `2130706433` and `0x7f.1` are both 127.0.0.1. */
export function targetOf(authority: string): Target | undefined {
  const [, name = '', digits] = /^([^\s/\\@?#]+):(\d{1,5})$/.exec(authority) ?? [];
  const host = URL.canParse(`http://${name}:${digits}`) ? hostOf(new URL(`http://${name}`)) : '';
  const isValid = host.length <= LONGEST_NAME && (isIP(host) || /^[\w-]+(\.[\w-]+)*$/.test(host));
  return isValid && Number(digits) > 0 ? { host, port: Number(digits) } : undefined;
}

export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$|\.$/g, '');
}

export function authorityOf({ host, port }: Target): string {
  return `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

/** The addresses of a host that needs no look-up. */
export function literalAddresses(host: string): string[] | undefined {
  if (isIP(host)) return [host];
  return /(^|\.)localhost$/.test(host) ? LOOPBACKS : undefined;
}

export function isLoopback(address: string): boolean {
  return isIn(LOOPBACK, plain(address));
}

/** Judged before any look-up, since a look-up already sends the name out. */
export function hostRefusal(target: Target, { hosts }: Network): string | undefined {
  const { host } = target;
  if (!hosts || literalAddresses(host)?.every(isLoopback) || hosts.some((each) => covers(each, host))) return undefined;
  return `${refused(target)}, which is not in SANDBOX_HOSTS. To allow it, add ${host} to SANDBOX_HOSTS.`;
}

/** `own` are this machine's addresses. */
export function addressRefusal(target: Target, address: string, own: string[], { ports }: Network): string | undefined {
  const it = plain(address);
  if (isIn(LOOPBACK, it)) {
    if (ports.includes(target.port)) return undefined;
    return `${refused(target)}, which is this machine's loopback. To allow it, add ${target.port} to SANDBOX_PORTS.`;
  }
  const because = (what: string) => `${refused(target)}, which is ${what}. To allow it, set SANDBOX_NETWORK=host.`;
  if (isIn(LINK_LOCAL, it)) return because('a link-local address');
  return isIn(UNSPECIFIED, it) || own.map(plain).includes(it) ? because('this machine') : undefined;
}

/** Whether the address lies in `10.0.0.0/8` or the like. False for what is no subnet. */
export function isInSubnet(subnet: string, address: string): boolean {
  try {
    return isIn(subnets(subnet), address);
  } catch {
    return false;
  }
}

function refused(target: Target): string {
  return `The sandbox refused a connection to ${authorityOf(target)}`;
}

function covers(pattern: string, host: string): boolean {
  const name = pattern.replace(/^\*\./, '');
  const wanted = targetOf(authorityOf({ host: name.replace(/^\[|\]$/g, ''), port: 1 }))?.host;
  return wanted !== undefined && (name === pattern ? host === wanted : host.endsWith(`.${wanted}`));
}

/** One spelling for each address. */
function plain(address: string): string {
  if (isIP(address) !== 6) return address;
  const short = hostOf(new URL(`http://[${address.replace(/%.*/, '')}]`));
  const halves = WRAPPED_IPV4.exec(short)?.slice(1);
  return halves?.flatMap((half) => [Number(`0x${half}`) >> 8, Number(`0x${half}`) & 255]).join('.') ?? short;
}

function subnets(...all: string[]): BlockList {
  const list = new BlockList();
  for (const [address = '', bits] of all.map((each) => each.split('/'))) {
    list.addSubnet(address, Number(bits), familyOf(address));
  }
  return list;
}

function isIn(list: BlockList, address: string): boolean {
  return list.check(address, familyOf(address));
}

function familyOf(address: string): 'ipv4' | 'ipv6' {
  return isIP(address) === 6 ? 'ipv6' : 'ipv4';
}
