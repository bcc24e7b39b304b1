import { lstatSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Environment } from '../processes/spawn.ts';
import { installationOf, isRunnable, needsOfProgram } from './installations.ts';
import { entriesOf, orNothing, realOf } from './links.ts';

/** Thousands of programs, and all that they need is among the system's files. */
const SYSTEM_PROGRAMS = /^\/(?:usr\/)?s?bin$|^\/nix\/store\//;

/** What version managers keep apart from their folder on PATH. */
const IN_HOME = [
  ...['.rustup', '.volta', '.pyenv', '.rbenv', '.nodenv', '.asdf', '.nvm', '.sdkman/candidates'],
  ...['.local/share/mise', '.local/share/uv/python', '.cache/ms-playwright'],
  ...['.tool-versions', '.python-version', '.ruby-version', '.node-version', '.nvmrc'],
];
const NAMED_BY_VARIABLES = [
  ...['RUSTUP_HOME', 'VOLTA_HOME', 'PYENV_ROOT', 'RBENV_ROOT', 'ASDF_DIR', 'ASDF_DATA_DIR', 'MISE_DATA_DIR', 'NVM_DIR'],
  ...['JAVA_HOME', 'GOROOT', 'DOTNET_ROOT', 'ANDROID_HOME', 'PLAYWRIGHT_BROWSERS_PATH'],
];

/** Where an installation may hold a token. */
export const CREDENTIAL_FILES = ['.env', '.npmrc', 'etc/npmrc', '.condarc', 'pip.conf', 'credentials.toml', '.git'];

export function pathFolders(env: Environment): string[] {
  return [...new Set(env.PATH?.split(delimiter))].filter((folder) => isAbsolute(folder));
}

/** The paths that the programs in these folders need. */
export function toolchainPaths(folders: readonly string[], env: Environment, home: string): string[] {
  const isLink = (path: string): boolean => orNothing(() => lstatSync(path).isSymbolicLink()) ?? false;
  const linked = folders
    .filter((folder) => !SYSTEM_PROGRAMS.test(realOf(folder)))
    .flatMap(entriesOf)
    .filter((path) => isLink(path) && isRunnable(path));
  return [
    ...folders.flatMap(installationOf),
    ...linked.flatMap((path) => needsOfProgram(path, env)),
    ...IN_HOME.map((name) => join(home, name)),
    ...NAMED_BY_VARIABLES.flatMap((name) => env[name] ?? []),
  ];
}
