import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { hasCode } from '../text/errors.ts';
import { SECOND } from '../text/time.ts';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  startTime: string;
}

/** A process as one scan of them all found it. */
export interface ScannedProcess extends ProcessRow {
  /** The value that a variable had when the process started. */
  variable(name: string): string | undefined;
  /** The program and its arguments, with spaces between. On macOS its variables follow. */
  commandLine(): string;
  /** The file name of its program. Only Linux says it. */
  name?(): string;
  /** Its limit on file locks, which only Linux has. */
  lockLimit?(): string | undefined;
}

/** The system's living processes. Zombies are left out. */
interface ProcessTable {
  bootId(): string;
  row(pid: number): ProcessRow | undefined;
  scan(): ScannedProcess[];
  /** How often a loop that waits for a process may ask for its row. */
  rowIntervalMs: number;
}

const COLUMNS = ['pid=', 'ppid=', 'pgid=', 'stat=', 'lstart='].flatMap((column) => ['-o', column]);
const PS_LINE = /^ *(\d+) +(\d+) +(\d+) +([^Z\s]\S*) +(.+? \d\d:\d\d:\d\d \d{4}) *(.*)$/;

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
  scan: () =>
    readdirSync('/proc')
      .flatMap((name) => (/^\d+$/.test(name) ? (procfs.row(Number(name)) ?? []) : []))
      .map((row) => ({
        ...row,
        variable: (name) => valueIn(readProc(`${row.pid}/environ`).split('\0'), name),
        commandLine: () => readProc(`${row.pid}/cmdline`).replaceAll('\0', ' '),
        name: () => readProc(`${row.pid}/comm`).trim(),
        lockLimit: () => /^Max file locks +(\d+)/m.exec(readProc(`${row.pid}/limits`))?.[1],
      })),
  rowIntervalMs: 0,
};

export const psTable: ProcessTable = {
  bootId: () => ask('/usr/sbin/sysctl', ['-n', 'kern.bootsessionuuid']).stdout.trim(),
  row: (pid) => (exists(pid) ? ps(['-p', String(pid), ...COLUMNS])[0] : undefined),
  scan() {
    // With no dash, `e` adds each process's variables, on macOS and Linux alike.
    const all = ps(['axeww', ...COLUMNS, '-o', 'command=']);
    if (all.length === 0) throw new Error('ps listed no processes.');
    return all;
  },
  rowIntervalMs: 5 * SECOND,
};

export const processTable = process.platform === 'linux' ? procfs : psTable;

/** Whether any process has this number, a zombie too. It costs next to nothing. */
export function exists(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, 'ESRCH');
  }
}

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

function ps(args: string[]): ScannedProcess[] {
  const { stdout, pid: ownPid } = ask('/bin/ps', args);
  return stdout.split('\n').flatMap((line): ScannedProcess[] => {
    const [, pid, parent, group, , started, command = ''] = PS_LINE.exec(line) ?? [];
    if (!started || Number(pid) === ownPid) return [];
    const row = { pid: Number(pid), parent: Number(parent), group: Number(group) };
    const variable = (name: string) => (command.includes(name) ? valueIn(command.split(' '), name) : undefined);
    return [{ ...row, startTime: started.replace(/ +/g, ' '), variable, commandLine: () => command }];
  });
}

/** The start time that ps prints depends on the zone and the locale, and it garbles a path that the locale lacks. */
function ask(program: string, args: string[]): { stdout: string; pid: number } {
  const env = { TZ: 'UTC', LC_CTYPE: 'en_US.UTF-8' };
  const answer = spawnSync(program, args, { env, encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY });
  if (answer.error) throw answer.error;
  return answer;
}
