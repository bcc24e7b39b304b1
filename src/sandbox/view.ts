import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { findProgram } from '../processes/find-program.ts';
import { programPath } from '../processes/programs.ts';
import type { Access, Program, Rule } from './access.ts';
import { needsOfCommand, needsOfProgram } from './installations.ts';
import { contains, entriesOf, open, realOf, resolveLinks, statOf } from './links.ts';
import { cacheRules, type RegistrySettings } from './packages.ts';
import type { SandboxOptions } from './sandbox.ts';
import { certificatesOf, systemRules } from './system.ts';
import { Table } from './table.ts';
import { CREDENTIAL_FILES, pathFolders, toolchainPaths } from './toolchains.ts';

/** These stay hidden even when all of the home is opened. */
const SECRETS_IN_HOME = [
  ...['.ssh', '.gnupg', '.aws', '.azure', '.kube', '.docker/config.json', '.config/gcloud', '.config/gh', '.netrc'],
  ...['.git-credentials', '.config/git/credentials', '.npmrc', '.pypirc', '.cargo/credentials.toml', '.password-store'],
  ...['.local/share/keyrings', 'Library/Keychains'],
];

const MUST_BE_WRITABLE = ['.cache', '.npm'];
/** Folders with other programs' files and sockets in them, and the kernel's own. */
const SHARED = /^(?:\/private)?(?:\/var)?(?:\/tmp|\/run)?$|^\/(?:dev(?:\/shm)?|proc)$|^\/(?:proc|dev\/(?!shm))/;

/** Decides which of the machine's paths an instance's programs see. */
export class View {
  /** The real path of the user's home, or a stand-in if there is none to put the task's home over. */
  readonly home: string;
  readonly #options: SandboxOptions;
  #scanned: { stamp: string; rules: Rule[] } | undefined;

  constructor(options: SandboxOptions) {
    this.#options = options;
    const home = realOf(options.env.HOME || homedir());
    this.home = home === '/' ? '/home/ccloop' : home;
  }

  tableFor({ argv, env }: Program, access: Access, registries?: RegistrySettings): Table {
    const { stateDir, read, write } = this.#options;
    const covers = this.#covers();
    const program = findProgram(argv[0] ?? '', env, '/');
    const programs = [
      ...(program ? needsOfProgram(program, env) : []),
      ...(access.commands ?? []).flatMap((command) => needsOfCommand(command, env)),
      ...(access.online ? [...runnerPaths(), ...certificatesOf(env), ...(registries?.certificates ?? [])] : []),
    ];
    return new Table([
      ...this.#installed(covers, access.online),
      ...this.#found(programs, (path) => covers.some((row) => row.path === path)),
      ...covers,
      ...this.#privateFolders(access.privateDir),
      ...(registries ? [...cacheRules(join(stateDir, 'cache', 'packages'), this.home), ...registries.files] : []),
      ...read.flatMap((path) => this.#chosen('read', path, covers)),
      ...write.flatMap((path) => this.#chosen('write', path, covers)),
      ...(access.rules ?? []),
      ...access.read.flatMap((path) => given('read', path, access)),
      ...access.write.flatMap((path) => given('write', path, access)),
    ]);
  }

  /** Whether this real path is the home itself, or lies in what is hidden on purpose. */
  isGuarded(real: string): boolean {
    return contains(real, this.home) || this.#covers().some(({ path }) => contains(path, real));
  }

  #covers(): Rule[] {
    const { stateDir, workdir, hidden } = this.#options;
    const secrets = SECRETS_IN_HOME.map((name) => join(this.home, name));
    return [...cover('hide', [...hidden(), ...secrets]), ...cover('seal', [workdir, stateDir])];
  }

  /** The system and the toolchains. A git call reuses the last scan unless a folder that it looked into has changed. */
  #installed(covers: Rule[], afresh = false): Rule[] {
    const { env, write } = this.#options;
    const isCovered = (path: string): boolean =>
      covers.some((row) => contains(row.path, path) && !contains(row.path, this.home));
    // A run could put a link to anything in a folder that it may change.
    const isOpenToRuns = (path: string): boolean => write.some((folder) => contains(realOf(folder), path));
    const stamp = [...pathFolders(env), '/etc'].map((folder) => statOf(folder)?.mtimeMs).join();
    if (afresh || this.#scanned?.stamp !== stamp) {
      const isSkipped = (path: string): boolean => isCovered(path) || isOpenToRuns(path);
      const folders = pathFolders(env).filter((folder) => !isSkipped(realOf(folder)));
      const toolchains = this.#found(toolchainPaths(folders, env, this.home), isSkipped);
      this.#scanned = { stamp, rules: [...systemRules(), ...toolchains] };
    }
    return this.#scanned.rules;
  }

  /** Paths that ccloop found by itself never open the home or the shared temporary folder. */
  #found(paths: readonly string[], isRefused: (real: string) => boolean): Rule[] {
    return [...new Set(paths)].flatMap((path): Rule[] => {
      const found = isAbsolute(path) ? resolveLinks(path) : undefined;
      if (!found || isRefused(found.real) || contains(found.real, this.home) || SHARED.test(found.real)) return [];
      const credentials = statOf(found.real)?.isDirectory()
        ? CREDENTIAL_FILES.map((name) => join(found.real, name))
        : [];
      return [...found.links, { kind: 'read', path: found.real }, ...cover('hide', credentials)];
    });
  }

  /** The task's home lies over the user's, so a setting that opens the user's opens what is in it. */
  #chosen(kind: 'read' | 'write', path: string, covers: Rule[]): Rule[] {
    const real = realOf(path);
    if (!contains(real, this.home)) return open(kind, path);
    const usable = entriesOf(this.home).filter(
      (entry) => kind === 'write' || !MUST_BE_WRITABLE.includes(basename(entry)),
    );
    const entries = usable.filter((entry) => !covers.some((row) => contains(row.path, realOf(entry))));
    return [...(real === this.home ? [] : [path]), ...entries].flatMap((each) => open(kind, each));
  }

  #privateFolders(privateDir: string | undefined): Rule[] {
    const folder = (path: string, name?: string): Rule[] => [
      ...(resolveLinks(path)?.links ?? []),
      { kind: 'private', path: realOf(path), source: privateDir && name && join(privateDir, name) },
    ];
    const home = this.#options.env.HOME ?? this.home;
    return [
      ...folder('/run'),
      ...folder('/var/tmp'),
      ...folder('/tmp', 'tmp'),
      ...folder(realOf(home) === this.home ? home : this.home, 'home'),
    ];
  }
}

function cover(kind: 'hide' | 'seal', paths: readonly string[]): Rule[] {
  return paths.flatMap((path) => (statOf(path) ? [{ kind, path: realOf(path) }] : []));
}

/** A link that lies in a writable folder may be the agent's, so what it leads to is not opened. */
function given(kind: 'read' | 'write', path: string, { write }: Access): Rule[] {
  const rules = open(kind, path);
  const isAgents = (rule: Rule): boolean =>
    rule.kind === 'link' && write.some((folder) => contains(realOf(folder), dirname(rule.path)));
  return rules.some(isAgents) ? [] : rules;
}

/** The runner starts one of ccloop's own programs inside, ahead of the agent. */
function runnerPaths(): string[] {
  const dist = dirname(programPath('ccloop'));
  return [...needsOfProgram(process.execPath, {}), dist, join(dist, '..', 'package.json')];
}
