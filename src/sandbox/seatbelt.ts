// macOS's sandbox can allow and deny a path, but not show it elsewhere. So links and variables lead to the sources.
import { symlinkSync } from 'node:fs';
import type { Environment } from '../processes/spawn.ts';
import { type Mount, type Network, PROXY_PORT } from './access.ts';
import { clearEntry } from './private-folder.ts';
import { isMount, sourceOf, type Table } from './table.ts';

export const SANDBOX_EXEC = '/usr/bin/sandbox-exec';

const SERVICES = [
  ...['system.opendirectoryd.libinfo', 'system.opendirectoryd.membership', 'system.notification_center'],
  ...['system.logger', 'logd', 'bsd.dirhelper', 'trustd', 'trustd.agent', 'SystemConfiguration.configd', 'FSEvents'],
];
const KEYCHAIN_SERVICES = ['SecurityServer', 'securityd.xpc'];

const BASE = [
  '(version 1)',
  '(deny default)',
  '(allow process-exec process-fork sysctl-read ipc-posix-sem ipc-posix-shm pseudo-tty file-read-metadata)',
  '(allow signal process-info* (target same-sandbox))',
  '(allow file-read* (literal "/"))',
  '(allow file-read* file-write-data file-ioctl (regex #"^/dev/(null|zero|u?random|tty|ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))',
];

export interface Allowances {
  /** `host` is the machine's network, and nothing is none. */
  network?: Network | 'host';
  keychain?: boolean;
}

/** Paths go in as parameters, so that no name can change the profile. Of two lines that fit, the later decides. */
export function seatbeltArguments(table: Table, { network, keychain }: Allowances): string[] {
  // A setting is covered in the login's folder and shown in the task's. Here both are one path, and it is shown.
  const mounts = table.rows
    .filter(isMount)
    .filter(({ kind, source }) => kind !== 'private' || source)
    .sort((a, b) => sourceOf(a).length - sourceOf(b).length || Number(b.kind === 'hide') - Number(a.kind === 'hide'));
  const services = [...SERVICES, ...(keychain ? KEYCHAIN_SERVICES : [])];
  const profile = [
    ...BASE,
    `(allow mach-lookup ${services.map((name) => `(global-name "com.apple.${name}")`).join(' ')})`,
    ...networkLines(network),
    ...mounts.flatMap((mount, at) => linesOf(mount, `(subpath (param "PATH_${at}"))`)),
  ];
  return [...mounts.flatMap((mount, at) => ['-D', `PATH_${at}=${sourceOf(mount)}`]), '-p', profile.join('\n'), '--'];
}

/** Puts a link where Linux would mount something in a private folder, and points the variables at the sources. */
export function redirect(table: Table, env: Environment): Environment {
  const mounts = table.rows.filter(isMount);
  const sourceAt = (path: string): string => {
    const mount = mounts.find((row) => row.path === path) ?? table.above(path);
    return mount?.source ? mount.source + path.slice(mount.path.length) : path;
  };
  for (const row of table.rows) {
    const entry = table.privateEntryOf(row);
    if (!entry || row.kind === 'file' || row.kind === 'hide' || row.kind === 'seal') continue;
    const isMoved = row.kind === 'link' && table.above(row.target)?.kind === 'write';
    const target = row.kind === 'link' ? (isMoved ? sourceAt(row.target) : row.path) : sourceOf(row);
    symlinkSync(target, clearEntry(entry.folder, entry.name));
  }
  const moved = (value?: string): string | undefined => mounts.find(({ path }) => path === value)?.source ?? value;
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name, moved(value)]));
}

function linesOf({ kind }: Mount, path: string): string[] {
  const sockets = `network-bind network-inbound network-outbound ${path}`;
  if (kind === 'write' || kind === 'private') return [`(allow file-read* file-write* ${path})`, `(allow ${sockets})`];
  const reading = kind === 'read' ? `(allow file-read* ${path})` : `(deny file-read-data file-read-xattr ${path})`;
  return [reading, `(deny file-write* ${path})`, `(deny ${sockets})`];
}

function networkLines(network: Allowances['network']): string[] {
  if (!network) return [];
  const common = ['(allow system-socket)', '(allow network-bind network-inbound (local ip "*:*"))'];
  if (network === 'host') {
    return [...common, '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))'];
  }
  const ports = [PROXY_PORT, ...network.ports].map((port) => `(remote ip "localhost:${port}")`);
  return [...common, `(allow network-outbound ${ports.join(' ')})`];
}
