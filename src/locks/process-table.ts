import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { hasCode } from '../workflow/errors.ts';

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
  /** Whether the process was started with this NAME=value in its environment. */
  carries(pid: number, variable: string): boolean;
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
  carries: (pid, variable) => readProc(`${pid}/environ`).split('\0').includes(variable),
};

export const psTable: ProcessTable = {
  bootId: () => ask('/usr/sbin/sysctl', '-n', 'kern.bootsessionuuid').trim(),
  row: (pid) => psRows('-p', String(pid))[0],
  rows: () => psRows('-A'),
  carries: (pid, variable) =>
    ask('/bin/ps', '-Eww', '-o', 'command=', '-p', String(pid)).split(/\s/).includes(variable),
};

export const processTable = process.platform === 'linux' ? procfs : psTable;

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
