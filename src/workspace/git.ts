import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Environment, type Finished, runProgram } from '../processes/spawn.ts';
import { doubling, MINUTE } from '../workflow/time.ts';
import { tail } from '../workflow/words.ts';

const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.safecrlf=false',
  'commit.gpgSign=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'submodule.recurse=false',
].flatMap((setting) => ['-c', setting]);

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

interface Call {
  input?: string;
  env?: Environment;
  timeoutMs?: number;
}

/** git in one checkout: no hooks, no prompts, and a deadline. */
export class Git {
  readonly dir: string;
  readonly env: Environment;

  constructor(dir: string, env: Environment) {
    this.dir = dir;
    this.env = env;
  }

  at(dir: string): Git {
    return new Git(dir, this.env);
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

  async attempt(args: readonly string[], { input, env, timeoutMs = 10 * MINUTE }: Call = {}): Promise<Finished> {
    // Without the ceiling, a checkout that lost its .git would be taken for a part of some repository above it.
    const whole = { ...this.env, ...UNATTENDED, GIT_CEILING_DIRECTORIES: dirname(this.dir), ...env };
    for (let tries = 1; ; tries++) {
      const finished = await runProgram('git', ['-C', this.dir, ...SETTINGS, ...args], {
        env: whole,
        input,
        timeoutMs,
      });
      if (finished.ok || tries === TRIES || !CONTENTION.some((sign) => sign.test(finished.stderr))) return finished;
      await sleep(doubling(50, tries, 400));
    }
  }

  failure(args: readonly string[], { stdout, stderr }: Finished): Error {
    return new Error(`git ${args[args[0] === '-c' ? 2 : 0]} failed in ${this.dir}: ${quotable(stderr || stdout)}`);
  }
}

/** git's own words, without its hints and without any password in a URL. */
export function quotable(output: string): string {
  const text = output.replace(/^hint:.*\n?/gm, '').replace(/:\/\/[^\s/]*@/g, '://');
  return tail(text.trim(), 2000);
}

export function joinZ(paths: readonly string[]): string {
  return paths.map((path) => `${path}\0`).join('');
}

export function splitZ(output: string): string[] {
  return output.split('\0').slice(0, -1);
}
