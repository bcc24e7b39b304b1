import type { Rule } from './access.ts';
import { isFolder, sourceOf, type Table } from './table.ts';

/** Keeps a program from typing into the terminal that ccloop was started in. */
export const NO_TERMINAL = '--new-session';

const ISOLATION = [
  ...['--unshare-user', '--unshare-pid', '--unshare-ipc', NO_TERMINAL, '--die-with-parent'],
  // Otherwise root mounts a read-only folder again, and writes to it.
  ...['--cap-drop', 'ALL'],
];

export function bubblewrapArguments(table: Table, cwd: string, sharesNetwork: boolean): string[] {
  const [root, rest] = [table.rows.filter(({ path }) => path === '/'), table.rows.filter(({ path }) => path !== '/')];
  const covers = rest.filter((row) => (row.kind === 'hide' || row.kind === 'seal') && isFolder(row));
  return [
    ...ISOLATION,
    ...(sharesNetwork ? [] : ['--unshare-net']),
    ...root.flatMap((row) => argumentsOf(row, table)),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...rest.flatMap((row) => argumentsOf(row, table)),
    // Last, because mount points are made in them until here.
    ...[...covers.map(({ path }) => path), '/'].flatMap((path) => ['--remount-ro', path]),
    ...['--chdir', cwd, '--'],
  ];
}

function argumentsOf(row: Rule, table: Table): string[] {
  switch (row.kind) {
    case 'read':
      return ['--ro-bind-try', sourceOf(row), row.path];
    case 'write':
      return ['--bind', sourceOf(row), row.path];
    case 'private':
      return row.source ? ['--bind', row.source, row.path] : ['--tmpfs', row.path];
    case 'hide':
    case 'seal':
      return isFolder(row) ? ['--tmpfs', row.path] : ['--ro-bind', '/dev/null', row.path];
    case 'link':
      return table.privateEntryOf(row) ? [] : ['--symlink', row.target, row.path];
    case 'file':
      return [];
  }
}
