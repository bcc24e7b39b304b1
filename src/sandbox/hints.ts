// Reads a failed program's output for signs that the sandbox stood in its way.
import { parentsOf, resolveLinks } from './links.ts';
import type { Table } from './table.ts';

const MOST_HINTS = 5;
const LONGEST_LINE = 1000;

const CANNOT_WRITE = /Read-only file system|EROFS|Operation not permitted|EPERM/i;
const CANNOT_READ = /No such file|ENOENT|not found|cannot (?:find|open)|can't (?:open|cd)|Permission denied|EACCES/i;
const PATH = /(?<![\w./~-])\/[^\s'"`‘’:,;()\\]+/g;
const CANNOT_CONNECT = /ECONNREFUSED|Connection refused|(?:Failed to|Could not|Couldn't|Can't) connect/i;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1)\W{0,6}(?:port[ =])?(\d{2,5})\b(?!\.\d)/g;
const NO_ROUTE =
  /EAI_AGAIN|ENOTFOUND|ENETUNREACH|Network is unreachable|Could not resolve host|failure in name resolution|UnknownHostException/i;

export interface Confinement {
  table: Table;
  /** Whether no setting should be suggested for this path: it is secret, or the user's own. */
  isGuarded(real: string): boolean;
  /** The forwarded ports. Absent if the program has the machine's network. */
  ports?: readonly number[];
}

export function showsTrouble(output: string): boolean {
  return [CANNOT_WRITE, CANNOT_READ, CANNOT_CONNECT, NO_ROUTE].some((sign) => sign.test(output));
}

/** A sentence for each likely cause, which names the setting that opens it. */
export function hintsIn(output: string, confinement: Confinement): string[] {
  // An agent's output is JSON, in which a line break is written out.
  const lines = output.split(/\n|\\n/).map((line) => line.slice(0, LONGEST_LINE));
  const hints = lines.flatMap((line) => [...pathHints(line, confinement), ...networkHints(line, confinement)]);
  return [...new Set(hints)].slice(0, MOST_HINTS);
}

function pathHints(line: string, { table, isGuarded }: Confinement): string[] {
  const isWrite = CANNOT_WRITE.test(line);
  if (!isWrite && !CANNOT_READ.test(line)) return [];
  return (line.match(PATH) ?? []).flatMap((path) => {
    const real = (isWrite ? [path, ...parentsOf(path)] : [path]).map(resolveLinks).find(Boolean)?.real;
    if (!real || real === '/' || isGuarded(real)) return [];
    const allowed = table.allows(real);
    if (isWrite) return allowed === 'write' ? [] : `The sandbox lets no run change ${real}. SANDBOX_WRITE opens it.`;
    return allowed ? [] : `${path} exists, but not in the sandbox. SANDBOX_READ opens it.`;
  });
}

function networkHints(line: string, { ports }: Confinement): string[] {
  if (!ports) return [];
  if (NO_ROUTE.test(line)) {
    return [
      "A program may have ignored the sandbox's proxy, which HTTPS_PROXY names. SANDBOX_NETWORK=host needs none.",
    ];
  }
  const tried = CANNOT_CONNECT.test(line) ? [...line.matchAll(LOCAL_PORT)].map(([, port]) => Number(port)) : [];
  return tried
    .filter((port) => !ports.includes(port))
    .map((port) => `Port ${port} of this machine is closed in the sandbox. SANDBOX_PORTS=${port} opens it.`);
}
