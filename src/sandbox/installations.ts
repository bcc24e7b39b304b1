// Finds what a program needs in order to run, wherever it is installed.
import { basename, dirname, extname, isAbsolute, join } from 'node:path';
import { findProgram } from '../processes/find-program.ts';
import { scriptHead } from '../processes/scripts.ts';
import type { Environment } from '../processes/spawn.ts';
import { entriesOf, parentsOf, realOf, statOf } from './links.ts';

/** A folder with `bin` and one of these is a toolchain and nothing else. Others, like ~/.cargo, hold credentials too. */
const MARKS_OF_A_TOOLCHAIN = ['pyvenv.cfg', 'conda-meta', 'include', 'release', 'pkg/tool'];
const LIBRARY_FOLDERS = ['lib', 'lib64', 'libexec'];
const MARKS_OF_A_PACKAGE = ['package.json', 'pyproject.toml'];
const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|sh)$/;

/** A folder of programs, and the rest of their installation. */
export function installationOf(folder: string): string[] {
  const real = realOf(folder);
  const parent = dirname(real);
  const has = (name: string): boolean => statOf(join(parent, name)) !== undefined;
  const isShared = basename(parent) === '.local';
  if (basename(real) === 'shims' && !isShared) return [folder, parent];
  if (!/^(?:s|conda)?bin$/.test(basename(real))) return [folder];
  const isToolchain = MARKS_OF_A_TOOLCHAIN.some(has) && !has('.git') && !isShared;
  const libraries = LIBRARY_FOLDERS.map((name) => join(parent, name));
  const interpreter = has('pyvenv.cfg') ? installationOfFile(join(real, 'python'), real) : [];
  return [folder, ...libraries, ...(isToolchain ? [parent] : []), ...interpreter];
}

/** A program, its installation and its interpreter. */
export function needsOfProgram(path: string, env: Environment): string[] {
  const [, interpreter] = /^#!\s*(?:\S*\/env\s+(?:-\S+\s+)*)?(\S+)/.exec(scriptHead(path)) ?? [];
  const found = interpreter && findProgram(interpreter, env, '/');
  return [path, found || []].flat().flatMap((file) => installationOfFile(file));
}

/** The same for a command of the user's, with the files that its words name and the programs that its scripts start. */
export function needsOfCommand([program = '', ...words]: readonly string[], env: Environment): string[] {
  const named = words.map((word) => word.replace(/^--[\w-]+=/, '')).filter((word) => isAbsolute(word));
  const programs = new Set([findProgram(program, env, '/') ?? [], named.filter(isRunnable)].flat());
  // A set's loop also visits what is added during it.
  for (const each of programs) for (const started of startedBy(each, env)) programs.add(started);
  return [...named, ...[...programs].flatMap((each) => [...needsOfProgram(each, env), ...modulesOf(each)])];
}

export function isRunnable(path: string): boolean {
  const stats = statOf(path);
  return stats?.isFile() === true && ((stats.mode & 0o111) !== 0 || SCRIPT.test(path));
}

function installationOfFile(path: string, known?: string): string[] {
  const real = realOf(path);
  // The outermost, because a package's dependencies and its builds for each platform lie beside it.
  const packages = parentsOf(real).findLast((folder) => ['node_modules', '.pnpm'].includes(basename(folder)));
  if (packages) return [path, packages];
  const folder = dirname(real);
  return basename(folder) === 'bin' && folder !== known ? [path, ...installationOf(folder)] : [path];
}

/** What a script may import: its package, and the files of its own kind beside it. */
function modulesOf(path: string): string[] {
  const real = realOf(path);
  if (!SCRIPT.test(real)) return [];
  const root = parentsOf(real).find((folder) => MARKS_OF_A_PACKAGE.some((name) => statOf(join(folder, name))));
  return [root ?? [], entriesOf(dirname(real)).filter((file) => extname(file) === extname(real))].flat();
}

function startedBy(path: string, env: Environment): string[] {
  const head = scriptHead(path);
  if (!/^#!.*sh\b/.test(head)) return [];
  const commands = head.replace(/^\s*(?:#|\. |source ).*/gm, '');
  return programsNamedIn(
    commands.replace(/"?\$\(dirname "?\$0"?\)"?|\$basedir/g, () => dirname(realOf(path))),
    env,
  );
}

/** The programs that a script or a file of settings names by their paths. Other files, such as keys, stay closed. */
export function programsNamedIn(text: string, env: Environment): string[] {
  const expanded = text.replace(/"?\$\{?HOME\}?"?(?=\/)|~(?=\/)/g, () => env.HOME ?? '');
  const paths = [/(?<=')\/[^'\n]+/g, /(?<=")\/[^"\n]+/g, /(?<![\w.$}/:])\/[^\s'";|&)\\]+/g];
  return paths
    .flatMap((pattern) => expanded.match(pattern) ?? [])
    .map((path) => join(path))
    .filter(isRunnable);
}
