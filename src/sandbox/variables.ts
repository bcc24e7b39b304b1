import type { Environment } from '../processes/spawn.ts';
import { resolveLinks } from './links.ts';
import type { Table } from './table.ts';

const NEEDS_TO_READ =
  /^(?:\w+_SOCK|DOCKER_HOST|DBUS_\w+_ADDRESS|XAUTHORITY|TMUX|(?:GIT|SSH|SUDO)_ASKPASS|GIT_CONFIG_GLOBAL|BASH_ENV|OLDPWD|VIRTUAL_ENV|NPM_CONFIG_USERCONFIG|(?:PIP|UV)_CONFIG_FILE)$/i;
const NEEDS_TO_WRITE =
  /^(?:TMP|TEMP|\w*TMPDIR|XDG_\w+_(?:HOME|DIR)|\w+_CACHE(?:_DIR|_FOLDER)?|(?:CARGO|GRADLE_USER|GNUPG)_?HOME|CARGO_TARGET_DIR|GO(?:PATH|CACHE|MODCACHE))$/i;

/** Leaves out the variables that name a socket or a folder that is of no use inside. Programs then use their defaults. */
export function withoutDeadEnds(env: Environment, table: Table): Environment {
  const isDeadEnd = (name: string, value: string): boolean => {
    const mustWrite = NEEDS_TO_WRITE.test(name);
    const [, path] = /^(?:unix:(?:\/\/|path=))?(\/[^,]*)/.exec(value) ?? [];
    if (!path || !(mustWrite || NEEDS_TO_READ.test(name))) return false;
    if (table.rows.some((row) => row.kind === 'private' && row.path === path)) return false;
    const allowed = table.allows(resolveLinks(path)?.real ?? path);
    return mustWrite ? allowed !== 'write' : allowed === undefined;
  };
  return Object.fromEntries(Object.entries(env).filter(([name, value = '']) => !isDeadEnd(name, value)));
}
