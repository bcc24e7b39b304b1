import { lstatSync } from 'node:fs';
import type { Environment } from '../processes/spawn.ts';
import type { Rule } from './access.ts';
import { entriesOf, open, orNothing, realOf } from './links.ts';

const SYSTEM_FOLDERS = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/sys'],
  ...['/nix/store', '/run/current-system', '/gnu/store', '/snap', '/home/linuxbrew/.linuxbrew'],
  ...['/System/Library', '/System/Cryptexes', '/System/Volumes/Preboot', '/Library', '/Applications'],
  ...['/var/db/timezone', '/var/db/dyld', '/var/db/xcode_select_link', '/var/select'],
  // Links that often lead out of /etc.
  ...['/etc/resolv.conf', '/etc/localtime', '/etc/ssl/certs', '/etc/ssl/ca-bundle.pem'],
];

/** Where root and the system's groups keep secrets, and how deep to look. */
const SEARCHED = { '/etc': 5, '/usr/local/etc': 4, '/opt': 2 };

export const CERTIFICATE_VARIABLES = [
  ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NIX_SSL_CERT_FILE', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'PIP_CERT'],
  ...['CURL_CA_BUNDLE', 'GIT_SSL_CAINFO', 'GIT_SSL_CAPATH', 'CARGO_HTTP_CAINFO', 'AWS_CA_BUNDLE', 'DENO_CERT'],
  ...['CODEX_CA_CERTIFICATE', 'NPM_CONFIG_CAFILE', 'npm_config_cafile'],
];

/** The system's files, without those that are not for every user to read: a run as root would read them all. */
export function systemRules(searched: Record<string, number> = SEARCHED): Rule[] {
  const unreadable = Object.entries(searched).flatMap(([folder, depth]) => unreadableIn(realOf(folder), depth));
  return [
    ...SYSTEM_FOLDERS.flatMap((folder) => open('read', folder)),
    ...unreadable.map((path): Rule => ({ kind: 'hide', path })),
  ];
}

export function certificatesOf(env: Environment): string[] {
  return CERTIFICATE_VARIABLES.flatMap((name) => env[name]?.split(':') ?? []);
}

function unreadableIn(folder: string, depth: number): string[] {
  if (depth === 0) return [];
  return entriesOf(folder).flatMap((path) => {
    const stats = orNothing(() => lstatSync(path));
    if (!stats || stats.isSymbolicLink()) return [];
    if (stats.isDirectory()) return stats.mode & 0o001 ? unreadableIn(path, depth - 1) : [path];
    return stats.isFile() && stats.mode & 0o004 ? [] : [path];
  });
}
