import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Environment, type Finished, runProgram, type SpawnOptions } from '../processes/spawn.ts';
import type { Access, Program } from '../sandbox/access.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { shellWord } from '../text/shell-word.ts';
import { doubling, MINUTE } from '../text/time.ts';
import { tail } from '../text/words.ts';

const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.safecrlf=false',
  'commit.gpgSign=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'submodule.recurse=false',
  'safe.bareRepository=all',
  'protocol.version=2',
];

const UNATTENDED: Environment = {
  GIT_TERMINAL_PROMPT: '0',
  GCM_INTERACTIVE: 'never',
  SSH_ASKPASS_REQUIRE: 'never',
  GIT_EDITOR: 'true',
  GIT_OPTIONAL_LOCKS: '0',
  LC_ALL: 'C',
  // Set when ccloop is started from a git hook, and they would point every command at that repository.
  GIT_DIR: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
};

/** What git says when another git, an agent's or the user's, is in its way for a moment. */
const CONTENTION = [/\.lock': File exists/, /cannot lock ref .* but expected/, /failed to read .*commondir/];
const TRIES = 5;
const SANDBOX_FAILURE = /^(?:sh: .*)?\b(?:bwrap|sandbox-exec): /m;

/** A fetch that brings what it is asked for, and changes nothing else. */
export const FETCH = ['fetch', '--quiet', '--no-write-fetch-head', '--no-recurse-submodules'];

export interface Ref {
  commit: string;
  /** The checkout that has this branch. */
  checkedOutIn?: string;
  /** Where a symbolic ref points. */
  target?: string;
}

interface Call {
  input?: string | Uint8Array;
  env?: Environment;
  timeoutMs?: number;
  encoding?: SpawnOptions['encoding'];
}

/** How git is started in a folder where an agent's or a repository's code may have run. */
export interface Confinement {
  sandbox: Sandbox;
  access: Access;
}

/** git in one repository: no hooks, no prompts, and a deadline. */
export class Git {
  readonly dir: string;
  readonly env: Environment;
  readonly #confinement: Confinement | undefined;

  constructor(dir: string, env: Environment, confinement?: Confinement) {
    this.dir = dir;
    this.env = env;
    this.#confinement = confinement;
  }

  at(dir: string): Git {
    return new Git(dir, this.env, this.#confinement);
  }

  /** The same, for commands that put their output in `folder`. */
  writingTo(folder: string): Git {
    if (!this.#confinement) return this;
    const { sandbox, access } = this.#confinement;
    return new Git(this.dir, this.env, { sandbox, access: { ...access, write: [...access.write, folder] } });
  }

  /** For `git fetch --upload-pack`, so that a fetch from this repository runs none of its code outside the sandbox. */
  uploadPack(): string {
    const { PATH, HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM } = this.env;
    const { argv, env } = this.#program(['upload-pack'], { PATH, HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM });
    const variables = Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
    return ['/usr/bin/env', '-i', ...variables, ...argv].map(shellWord).join(' ');
  }

  /** What it printed. A failure throws. */
  async run(args: readonly string[], call?: Call): Promise<string> {
    const finished = await this.attempt(args, call);
    if (!finished.ok) throw this.failure(args, finished);
    return finished.stdout;
  }

  async line(args: readonly string[], call?: Call): Promise<string> {
    return (await this.run(args, call)).trimEnd();
  }

  /** For commands that answer with their exit code: 0 is yes, 1 is no, and anything else throws. */
  async holds(args: readonly string[], call?: Call): Promise<boolean> {
    const finished = await this.attempt(args, call);
    if (!finished.ok && finished.exitCode !== 1) throw this.failure(args, finished);
    return finished.ok;
  }

  isAncestor(older: string, newer: string): Promise<boolean> {
    return this.holds(['merge-base', '--is-ancestor', older, newer]);
  }

  async attempt(
    args: readonly string[],
    { input, env, encoding, timeoutMs = 10 * MINUTE }: Call = {},
  ): Promise<Finished> {
    // Without the ceiling, a checkout that lost its .git would be taken for a part of some repository above it.
    const whole = { ...this.env, ...UNATTENDED, GIT_CEILING_DIRECTORIES: dirname(this.dir), ...env };
    const {
      argv: [file = '', ...rest],
      env: built,
    } = this.#program(args, whole);
    for (let tries = 1; ; tries++) {
      const finished = await runProgram(file, rest, { env: built, input, encoding, timeoutMs });
      // A sandbox that does not start exits with 1 as well, and that must not pass for git's answer.
      if (!finished.ok && SANDBOX_FAILURE.test(finished.stderr)) throw this.failure(args, finished);
      if (finished.ok || tries === TRIES || !CONTENTION.some((sign) => sign.test(finished.stderr))) return finished;
      await sleep(doubling(50, tries, 400));
    }
  }

  /** By full name. A pattern is a full name, a glob, or a folder of refs. */
  async refs(...patterns: string[]): Promise<Map<string, Ref>> {
    const format = '--format=%(refname)%00%(objectname)%00%(symref)%00%(worktreepath)';
    return new Map(
      splitLines(await this.run(['for-each-ref', format, '--', ...patterns])).map((line) => {
        const [name = '', commit = '', target, checkedOutIn] = line.split('\0');
        return [name, { commit, target: target || undefined, checkedOutIn: checkedOutIn || undefined }];
      }),
    );
  }

  /** The entries of `git config --list -z`, less those that ccloop adds to every call. */
  async config(): Promise<string[]> {
    return splitZ(await this.run(['config', '--list', '-z'])).slice(0, -SETTINGS.length);
  }

  async commitOf(ref: string): Promise<string | undefined> {
    return (await this.refs(ref)).get(ref)?.commit;
  }

  failure(args: readonly string[], { stdout, stderr }: Finished): Error {
    const command = args.find((word, at) => word !== '-c' && args[at - 1] !== '-c');
    return new Error(`git ${command} failed in ${this.dir}: ${quotable(stderr || stdout)}`);
  }

  #program(args: readonly string[], env: Environment): Pick<Program, 'argv' | 'env'> {
    const program = {
      argv: ['git', '-C', this.dir, ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args],
      cwd: this.dir,
      env,
    };
    const confined = this.#confinement?.sandbox.confine(program, this.#confinement.access);
    if (!confined?.wrapper.length) return confined ?? program;
    // A sandbox ends with its parent. Under a shell of its own, git finishes its step even if ccloop is killed.
    return { argv: ['/bin/sh', '-c', '"$@"; exit', 'sh', ...confined.wrapper, ...confined.argv], env: confined.env };
  }
}

/** git's own words, without its hints and without any password in a URL. */
export function quotable(output: string): string {
  const text = output.replace(/^hint:.*\n?/gm, '').replace(/:\/\/[^\s/]*@/g, '://');
  return tail(text.trim(), 2000);
}

export function local(branch: string): string {
  return `refs/heads/${branch}`;
}

export function joinLines(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

export function splitLines(output: string): string[] {
  return output.split('\n').slice(0, -1);
}

export function joinZ(paths: readonly string[]): string {
  return paths.map((path) => `${path}\0`).join('');
}

export function splitZ(output: string): string[] {
  return output.split('\0').slice(0, -1);
}
