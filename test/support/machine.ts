import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { programPath } from '../../src/processes/programs.ts';
import { socketPath, withAddress } from '../../src/supervisor/socket-path.ts';
import { git } from './github/bare.ts';
import { hasSandbox } from './needs.ts';
import { builtEnv } from './scratch.ts';
import { scriptedAgent } from './scripted-agent.ts';
import { dotenv, WorldInstance } from './world-instance.ts';

/** One user's HOME, and ccloop as they run it. `env` may be changed between commands, and `program` may name another build. */
export class Machine {
  constructor({ root, github, name, env }) {
    Object.assign(this, { github, name, dir: join(root, name) });
    this.home = join(this.dir, 'home');
    this.ccloopHome = join(this.home, '.ccloop');
    /** For files that a test and a run's commands pass to each other. Commands find it in $SHARED. */
    this.shared = join(root, 'shared');
    mkdirSync(this.shared, { recursive: true });
    this.env = builtEnv(this.home, { SHARED: this.shared, ...env });
    /** Words to put before every start of the CLI, such as a change of user. */
    this.launcher = [];
    /** Shared by the instances that have no script of their own. */
    this.agent = scriptedAgent(join(this.dir, 'agent'));
  }

  /**
   * Writes and registers an instance, with a fresh clone as its workdir. It makes no request and starts no process
   * of ccloop. Options:
   *   name       `app`; its repository is `acme/NAME` unless `repo` (a name or a repository) says otherwise
   *   settings   keys of its .env; undefined takes a default out
   *   script     rules for an agent of its own
   *   files, policy   `{path: content}` and `{KEY: value}`, committed to the default branch
   *   board      true: tasks live on a file board, and the workdir has no remote
   */
  instance(options = {}) {
    const { instance, settings } = this.#prepare(options);
    mkdirSync(instance.stateDir, { recursive: true, mode: 0o700 });
    instance.set(settings);
    const { name, stateDir } = instance;
    this.configure({ instances: { ...this.config.instances, [name]: { stateDir } } });
    return instance;
  }

  /** The same through `ccloop init`, which gets `args` too. Only the given `settings` and the token are added. */
  async init({ args = [], ...options } = {}) {
    const { instance, settings } = this.#prepare(options);
    const tracker = options.board ? ['--board'] : ['--repo', settings.REPO, '--api-url', this.github.url];
    const names = ['--instance', instance.name, '--worker-id', settings.WORKER_ID, '--worker-cmd', settings.CLAUDE_CMD];
    const where = { cwd: instance.workdir, env: { GH_TOKEN: this.github.token } };
    await this.succeed('init', '--no-service', ...tracker, ...names, ...args, where);
    instance.set({ GH_TOKEN: settings.GH_TOKEN, ...this.sandboxSettings(instance.agent), ...options.settings });
    return instance;
  }

  /** The sandbox is on wherever it works. Runs may change the scripted agents' folders, and `world.shared`. */
  sandboxSettings(agent = this.agent) {
    if (!hasSandbox()) return { SANDBOX: 'off' };
    return { SANDBOX_WRITE: [...new Set([agent.dir, this.agent.dir, this.shared])].join(',') };
  }

  /** A clone of the repository, in a folder of this machine. */
  clone(repo, name = repo.name) {
    git(this.dir, 'clone', '--quiet', repo.gitDir, join('work', name));
    return join(this.dir, 'work', name);
  }

  get config() {
    const path = join(this.ccloopHome, 'config.json');
    // A test machine's disk may be fuller than the default allows.
    return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : { v: 1, minFreeDiskMb: 0 };
  }

  /** Replaces keys of config.json, such as `maxRuns` or `accounts`. */
  configure(changes) {
    mkdirSync(this.ccloopHome, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.dir, 'config.tmp'), JSON.stringify({ ...this.config, ...changes }));
    renameSync(join(this.dir, 'config.tmp'), join(this.ccloopHome, 'config.json'));
  }

  /** Runs the CLI to its end. A last argument that is an object gives `{cwd, env, input}`. */
  ccloop(...args) {
    return this.start(...args).exited;
  }

  /** The same, but throws with the output unless it exits 0. */
  async succeed(...args) {
    const result = await this.ccloop(...args);
    if (result.exitCode !== 0) throw new Error(`ccloop ${args[0]} exited ${result.exitCode}:\n${result.output}`);
    return result;
  }

  /** Starts the CLI. `output`, `stdout` and `stderr` grow while it runs; `kill` resolves once it has gone. */
  start(...args) {
    const { cwd = this.home, env, input = '' } = typeof args.at(-1) === 'object' ? args.pop() : {};
    const [file, ...argv] = [
      ...this.launcher,
      process.execPath,
      this.program ?? programPath('ccloop'),
      ...args.map(String),
    ];
    const child = spawn(file, argv, { cwd, env: { ...this.env, ...env } });
    child.stdin.on('error', () => {}).end(input);
    const running = { pid: child.pid, stdout: '', stderr: '', output: '', ended: false };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (text) => {
        running[stream] += text;
        running.output += text;
      });
    }
    running.exited = once(child, 'close').then(([exitCode, signal]) => {
      running.ended = true;
      const { stdout, stderr, output } = running;
      return Object.defineProperty({ exitCode, signal, stdout, stderr, output }, 'json', {
        get: () => JSON.parse(stdout),
      });
    });
    running.kill = (signal = 'SIGTERM') => {
      child.kill(signal);
      return running.exited;
    };
    return running;
  }

  async supervise(...args) {
    const supervisor = this.start('supervise', ...args);
    while (!(await withAddress(socketPath(this.env), answers))) {
      if (supervisor.ended) throw new Error(`ccloop supervise exited:\n${supervisor.output}`);
      await setTimeout(20);
    }
    return supervisor;
  }

  #prepare({ name = 'app', repo: wanted = `acme/${name}`, settings, script, files, policy, board }) {
    const repo = typeof wanted === 'string' ? this.github.repo(wanted) : wanted;
    const committed = { ...files, ...(policy && { '.ccloop-policy.env': dotenv(policy) }) };
    if (Object.keys(committed).length > 0) repo.commit(repo.defaultBranch, committed);
    const workdir = this.clone(repo, name);
    if (board) git(workdir, 'remote', 'remove', 'origin');

    const agent = script ? scriptedAgent(join(this.dir, `agent-${name}`), script) : this.agent;
    const instance = new WorldInstance({ machine: this, name, repo, workdir, agent });
    const onGitHub = { REPO: repo.fullName, GITHUB_API_URL: this.github.url, GH_TOKEN: this.github.token };
    const defaults = {
      WORKER_ID: `worker-${this.name}`,
      WORKDIR: workdir,
      ...(board ? { BOARD_ROOT: instance.boardRoot } : onGitHub),
      CLAUDE_CMD: agent.command,
      POLL_INTERVAL_SECONDS: 1,
      RETRY_DELAY_SECONDS: 0,
      ...this.sandboxSettings(agent),
    };
    return { instance, settings: { ...defaults, ...settings } };
  }
}

async function answers(address) {
  const socket = createConnection(address);
  const connected = await once(socket, 'connect').catch(() => false);
  socket.destroy();
  return Boolean(connected);
}
