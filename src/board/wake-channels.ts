// How an agent is started: by its wake command, or else by the program of its own app.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Environment, type Finished, runProgram, runShell } from '../processes/spawn.ts';
import { expandTilde } from '../storage/home.ts';
import { HOUR } from '../text/time.ts';
import type { Agent } from './agents.ts';
import { DEFAULT_LEASE_HOURS } from './state.ts';

interface App {
  /** Holds the path of its program. */
  variable: string;
  /** Where macOS has that program. */
  installed?: string;
  /** The prompt follows these. */
  args(model?: string): string[];
}

const TOOLS = 'Read,Write,Edit,Glob,Grep';
const flag = (name: string, value?: string) => (value ? [name, value] : []);

/** `--tools` takes every word up to the next flag, so it never comes last. */
const APPS: Record<string, App> = {
  workbuddy: {
    variable: 'WORKBUDDY_CLI',
    installed: '/Applications/WorkBuddy.app/Contents/Resources/app.asar.unpacked/cli/bin/codebuddy',
    args: (model) => [
      '-p',
      '--tools',
      `Bash,${TOOLS}`,
      '--permission-mode',
      'bypassPermissions',
      ...flag('--model', model),
    ],
  },
  codex: {
    variable: 'CODEX_CLI',
    installed: '/Applications/ChatGPT.app/Contents/Resources/codex',
    args: (model) => ['exec', '--skip-git-repo-check', ...flag('-m', model)],
  },
  antigravity: {
    variable: 'ANTIGRAVITY_CLI',
    installed: '/Applications/Antigravity.app/Contents/Resources/bin/language_server',
    args: () => ['agentapi', 'new-conversation'],
  },
  trae: { variable: 'TRAE_CLI', args: () => ['chat'] },
  qwenwork: {
    variable: 'QWENWORK_CLI',
    installed: '/Applications/QwenWorkCN.app/Contents/Resources/bin/qoderclicn',
    args: (model) => ['-p', '--tools', TOOLS, '--permission-mode', 'dont_ask', ...flag('-m', model)],
  },
};

export interface Channel {
  /** The command or the program, for people. */
  name: string;
  call(prompt: string, model?: string): Promise<Finished>;
}

/** An app that is merely installed is used only for an agent that was `named`: nobody else asked to pay for it. */
export function channelOf(root: string, agent: Agent, env: Environment, { named = false } = {}): Channel | undefined {
  const options = { env: { ...env, CCLOOP_BOARD_ROOT: root }, cwd: root, timeoutMs: DEFAULT_LEASE_HOURS * HOUR };
  const command = agent.wake_command?.trim();
  if (command) {
    const call = (input: string, model?: string) =>
      runShell(command, { ...options, input, env: { ...options.env, CCLOOP_TARGET_MODEL: model } });
    return { name: command, call };
  }
  const app = appOf(agent);
  const installed = named && app?.installed && existsSync(app.installed) ? app.installed : undefined;
  const program = (app && env[app.variable]?.trim()) || installed;
  if (!app || !program) return undefined;
  const cwd = knowledgeBase(env) ?? root;
  const call = (prompt: string, model?: string) =>
    runProgram(expandTilde(program, env), [...app.args(model), prompt], { ...options, cwd });
  return { name: program, call };
}

export function howToSetChannel(agent: Agent): string {
  const variable = appOf(agent)?.variable;
  return `its wake_command in agents.json${variable ? `, or ${variable}` : ''}`;
}

/** The file that stops all waking, if it is there. */
export function pauseFile(env: Environment): string | undefined {
  const base = knowledgeBase(env);
  const file = base && join(base, '.kb', 'board-wake.paused');
  return file && existsSync(file) ? file : undefined;
}

/** The folder that the apps work in. */
function knowledgeBase(env: Environment): string | undefined {
  const folder = env.BOARD_WAKE_KB || env.KB_ROOT;
  return folder ? expandTilde(folder, env) : undefined;
}

function appOf({ name }: Agent): App | undefined {
  return Object.hasOwn(APPS, name.toLowerCase()) ? APPS[name.toLowerCase()] : undefined;
}
