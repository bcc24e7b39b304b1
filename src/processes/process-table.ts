import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { hasCode } from '../text/errors.ts';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  startTime: string;
}

/** The system's living processes. Zombies are left out. */
interface ProcessTable {
  bootId(): string;
  row(pid: number): ProcessRow | undefined;
  rows(): ProcessRow[];
  /** The value that a variable had when the process started. */
  variable(pid: number, name: string): string | undefined;
  /** The file name of its program. */
  name(pid: number): string;
  /** The program and its arguments, with spaces between. */
  commandLine(pid: number): string;
  /** Its limit on file locks, which only Linux has. */
  lockLimit(pid: number): string | undefined;
}

const procfs: ProcessTable = {
  bootId: () => readProc('sys/kernel/random/boot_id').trim(),
  row(pid) {
    const stat = readProc(`${pid}/stat`);
    // The program's name comes first, in parentheses, and may hold anything.
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const [state, parent, group] = fields;
    const startTime = fields[19];
    if (!startTime || state === 'Z' || state === 'X') return undefined;
    return { pid, parent: Number(parent), group: Number(group), startTime };
  },
  rows: () => readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) ? (procfs.row(Number(name)) ?? []) : [])),
  variable: (pid, name) => valueIn(readProc(`${pid}/environ`).split('\0'), name),
  name: (pid) => readProc(`${pid}/comm`).trim(),
  commandLine: (pid) => readProc(`${pid}/cmdline`).replaceAll('\0', ' '),
  lockLimit: (pid) => /^Max file locks +(\d+)/m.exec(readProc(`${pid}/limits`))?.[1],
};

export const psTable: ProcessTable = {
  bootId: () => ask('/usr/sbin/sysctl', '-n', 'kern.bootsessionuuid').trim(),
  row: (pid) => psRows('-p', String(pid))[0],
  rows: () => psRows('-A'),
  variable: (pid, name) => valueIn(ask('/bin/ps', '-Eww', '-o', 'command=', '-p', String(pid)).split(/\s/), name),
  name: (pid) => ask('/bin/ps', '-o', 'ucomm=', '-p', String(pid)).trim(),
  commandLine: (pid) => ask('/bin/ps', '-ww', '-o', 'command=', '-p', String(pid)).trim(),
  lockLimit: () => undefined,
};

export const processTable = process.platform === 'linux' ? procfs : psTable;

function valueIn(entries: string[], name: string): string | undefined {
  return entries.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
}

function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ESRCH', 'EACCES', 'EPERM')) return '';
    throw error;
  }
}

function psRows(...selection: string[]): ProcessRow[] {
  const columns = ['pid=', 'ppid=', 'pgid=', 'stat=', 'lstart='].flatMap((column) => ['-o', column]);
  return ask('/bin/ps', ...selection, ...columns)
    .split('\n')
    .flatMap((line) => {
      const [pid, parent, group, state, ...started] = line.trim().split(/\s+/);
      if (!state || state.startsWith('Z')) return [];
      return { pid: Number(pid), parent: Number(parent), group: Number(group), startTime: started.join(' ') };
    });
}

/** The start time that ps prints depends on the zone and the locale, so both are fixed. */
function ask(program: string, ...args: string[]): string {
  const { stdout, error } = spawnSync(program, args, { env: { TZ: 'UTC', LC_ALL: 'C' }, encoding: 'utf8' });
  if (error) throw error;
  return stdout;
}
