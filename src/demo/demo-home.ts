import { join } from 'node:path';
import { ANY_AGENT } from '../board/agents.ts';
import { createTask } from '../board/create.ts';
import { transition } from '../board/transition.ts';
import { writeAssignment } from '../config/env-file.ts';
import { type InstanceEntry, updateRegistry } from '../config/registry.ts';
import { programPath } from '../processes/programs.ts';
import { type Environment, runProgram } from '../processes/spawn.ts';
import { writeText } from '../storage/files.ts';
import { shellWord } from '../text/shell-word.ts';
import { MINUTE } from '../text/time.ts';
import type { AgentKind } from '../workflow/agent-result.ts';
import { USER } from '../workflow/reviewers.ts';
import { PROJECTS, type Project } from './projects.ts';
import { SCRIPTED_TASKS, type ScriptedTask } from './scripted-tasks.ts';

export interface DemoOptions {
  /** A real agent, instead of the script. */
  agent?: AgentKind;
  /** Whether somebody is watching, so that the script should take its time. */
  watched: boolean;
}

export interface DemoHome {
  env: Environment;
  instances: InstanceEntry[];
}

/** Sets up repositories, boards and a ccloop home, all inside `folder`. */
export async function createDemoHome(folder: string, outer: Environment, options: DemoOptions): Promise<DemoHome> {
  // A real agent needs the real home for its login. The script needs nothing of the user's, their git settings included.
  const { PATH, LANG, TZ } = outer;
  const base = options.agent ? outer : { PATH, LANG, TZ, HOME: folder, GIT_CONFIG_NOSYSTEM: '1' };
  const env = { ...base, CCLOOP_HOME: join(folder, 'home') };
  const instances = await Promise.all(PROJECTS.map((project) => setUpProject(folder, project, env, options)));
  await updateRegistry(env, (config) => ({
    ...config,
    minFreeDiskMb: 50,
    instances: Object.fromEntries(instances.map(({ name, stateDir }) => [name, { stateDir }])),
  }));
  return { env, instances };
}

function boardOf(stateDir: string): string {
  return join(stateDir, 'board');
}

async function setUpProject(
  folder: string,
  project: Project,
  env: Environment,
  options: DemoOptions,
): Promise<InstanceEntry> {
  const { name, accounts, reviewed } = project;
  const workdir = join(folder, name);
  const stateDir = join(folder, 'home/instances', name);
  await makeRepository(workdir, project, env);

  const script = [
    process.execPath,
    programPath('demo-agent'),
    join(folder, 'home'),
    options.watched ? 'watched' : 'quick',
  ];
  const command = options.agent ?? script.map(shellWord).join(' ');
  const settings = {
    WORKER_ID: 'demo-worker',
    WORKDIR: workdir,
    BOARD_ROOT: boardOf(stateDir),
    CLAUDE_CMD: command,
    REVIEWER_CMD: reviewed ? command : '',
    // A real agent has one login, whatever the accounts are called.
    CLAUDE_ACCOUNT: options.agent ? 'default' : accounts.join(','),
    CLAUDE_ACCOUNT_LOCK_DIR: join(folder, 'account-locks'),
    // The script is ccloop's own, so the demo opens on a machine that has no sandbox yet.
    SANDBOX: options.agent ? 'on' : 'off',
    MAX_ATTEMPTS: '2',
    RETRY_DELAY_SECONDS: options.watched && reviewed ? '90' : '0',
    REFERENCE_SUMMARY_MODE: 'mechanical',
  };
  const lines = Object.entries(settings).map(([key, value]) => `${writeAssignment(key, value)}\n`);
  writeText(join(stateDir, '.env'), lines.join(''), 0o600);

  for (const task of SCRIPTED_TASKS.filter((one) => one.project === name))
    await post(boardOf(stateDir), task, reviewed);
  return { name, stateDir };
}

async function makeRepository(workdir: string, { files }: Project, env: Environment): Promise<void> {
  for (const [path, content] of Object.entries(files)) writeText(join(workdir, path), content);
  const asDemo = ['-c', 'user.name=ccloop demo', '-c', 'user.email=demo@localhost', '-c', 'commit.gpgSign=false'];
  const steps = [
    ['init', '--initial-branch=main'],
    ['add', '--all'],
    ['commit', '--no-verify', '--message=Start the project'],
  ];
  for (const args of steps) {
    const { ok, stderr } = await runProgram('git', [...asDemo, ...args], { env, cwd: workdir, timeoutMs: MINUTE });
    if (!ok) throw new Error(`The demo needs git, and git ${args[0]} failed: ${stderr.trim()}`);
  }
}

/** Under governance a task that passes its review still waits for the user, and so stays on the screen. */
async function post(
  root: string,
  { id, title, body, kind, dependsOn }: ScriptedTask,
  governance: boolean,
): Promise<void> {
  const routing = {
    workKey: id,
    requiredCaps: [ANY_AGENT],
    createdBy: USER,
    complexity: 'L2',
    delivery: 'return_result',
  };
  const requirements = {
    acceptance: ['It does what the task asks'],
    outputs: ['A branch or a report'],
    evidence: ['git log'],
  };
  await createTask(root, { id, title, body, kind, dependsOn, governance, ...routing, ...requirements });
  if (governance) await transition(root, id, { action: 'activate', actor: USER, requestId: 'activate', params: {} });
}
