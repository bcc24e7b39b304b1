import { join } from 'node:path';
import { type Agent, type AgentRequest, type InteractiveRequest, UNATTENDED, UNMETERED } from '../agent.ts';
import { option, setsOption } from '../command-line.ts';
import { codexNeeds, FOLDER } from './needs.ts';
import { PRICES } from './prices.ts';
import { openai } from './provider.ts';
import { CodexReader } from './reader.ts';
import { sessionFiles } from './session-files.ts';

const SETTINGS = [
  'approval_policy="never"',
  // Otherwise the sandbox blocks every socket: no package can be installed, and no test can listen on loopback.
  'sandbox_workspace_write.network_access=true',
  // Otherwise the system's profile replaces the PATH that ccloop built.
  'allow_login_shell=false',
  // Otherwise Codex waits for an unreachable server until the run's time is up.
  'features.unbounded_connection_retries=false',
];

const SANDBOX_OPTIONS = ['-s', '--sandbox', '--approve-for-me', '--dangerously-bypass-approvals-and-sandbox', '--yolo'];

export const codex: Agent = {
  kind: 'codex',
  isProgram: (name) => /^codex(?![a-z])/i.test(name),
  invocation: (request) => ({ argv: argvOf(request), env: { ...UNATTENDED, ...cachesOf(request) } }),
  interactive: interactiveArgv,
  reader: (before, { estimate } = UNMETERED) => new CodexReader(before, estimate),
  prices: PRICES,
  reportsTokens: true,
  sessionFiles,
  needs: codexNeeds,
  provider: openai,
  login: {
    folderVariable: FOLDER.variable,
    homePaths: [FOLDER.name],
    check: { statusArgs: ['login', 'status'], signInArgs: ['login'], read: ({ ok }) => ({ loggedIn: ok }) },
  },
  takesLease: false,
  accountPrefix: 'codex:',
};

/** A resumed thread forgets its options, and takes them only ahead of `resume`. */
function argvOf(request: AgentRequest): string[] {
  const { command, extraArgs, answerOnly } = request;
  const own = [...command, ...extraArgs];
  const unlessSet = (...args: [string, ...string[]]) => (setsOption(own, args[0]) ? [] : args);
  return [
    ...command,
    ...(command.slice(1).includes('exec') ? [] : ['exec']),
    ...unlessSet('--json'),
    ...SETTINGS.flatMap((setting) => ['-c', setting]),
    ...option('-c', request.gatewayUrl && `openai_base_url=${JSON.stringify(request.gatewayUrl)}`),
    ...(setsOption(own, ...SANDBOX_OPTIONS) ? [] : ['-s', sandboxMode(request)]),
    ...['-C', request.cwd],
    ...(answerOnly
      ? [...unlessSet('--skip-git-repo-check'), ...unlessSet('--ephemeral')]
      : ['--add-dir', join(request.cwd, '.git')]),
    ...(setsOption(own, '-m', '--model') ? [] : option('-m', request.model)),
    ...extraArgs,
    ...effortOption(request.effort),
    ...option('resume', request.resume),
    '-',
  ];
}

function interactiveArgv({
  command,
  model,
  effort,
  gatewayUrl,
  cwd,
  isConfined,
  resume,
}: InteractiveRequest): string[] {
  const own = command.includes('exec') ? command.slice(0, command.indexOf('exec')) : command;
  // In the sandbox it would ask about the folder at every start, and could not save the answer.
  const trusted = `projects={${JSON.stringify(cwd)}={trust_level="trusted"}}`;
  return [
    ...own,
    // The daemon would hold the thread for a minute after the person has left.
    ...['resume', '--no-daemon'],
    ...option('-c', gatewayUrl && `openai_base_url=${JSON.stringify(gatewayUrl)}`),
    ...(isConfined ? ['-c', trusted, '-s', 'danger-full-access'] : []),
    ...option('-m', model),
    ...effortOption(effort),
    resume,
  ];
}

function effortOption(effort?: string): string[] {
  return option('-c', effort && `model_reasoning_effort=${JSON.stringify(effort)}`);
}

/** Inside ccloop's sandbox, Codex's own fails every command for root. A question needs no commands. */
function sandboxMode({ answerOnly, isConfined }: AgentRequest): string {
  if (answerOnly) return 'read-only';
  return isConfined ? 'danger-full-access' : 'workspace-write';
}

/** Codex's own sandbox closes the home, where package managers keep their caches. */
function cachesOf({ cwd, answerOnly, isConfined }: AgentRequest): Record<string, string> {
  if (answerOnly || isConfined) return {};
  const cache = join(cwd, '.git', 'cache');
  return { XDG_CACHE_HOME: cache, npm_config_cache: join(cache, 'npm') };
}
