import * as z from 'zod';
import { type Agent, type AgentRequest, UNATTENDED, UNMETERED } from '../agent.ts';
import { option, setsOption } from '../command-line.ts';
import { claudeNeeds, FOLDER, parsed } from './needs.ts';
import { PRICES } from './prices.ts';
import { anthropic } from './provider.ts';
import { ClaudeReader } from './reader.ts';

/** `bypassPermissions` refuses to run as root, so what real work needs is allowed by name. */
const WORKING_TOOLS = [
  ...['Bash', 'Monitor', 'Read', 'Glob', 'Grep', 'Edit', 'Write', 'NotebookEdit'],
  ...['WebFetch', 'WebSearch', 'Skill', 'Task', 'Agent', 'Workflow', 'TodoWrite'],
].join(',');

const FILE_TOOLS = ['Edit', 'Write', 'NotebookEdit'];
const APPROVAL = { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };

const AuthStatus = z.object({ loggedIn: z.boolean(), email: z.string().nullish(), orgId: z.string().nullish() });

export const claude: Agent = {
  kind: 'claude',
  isProgram: (name) => /^claude(?![a-z])/i.test(name),
  invocation: (request) => ({ argv: argvOf(request), env: UNATTENDED }),
  interactive: ({ command, model, effort, resume }) => [
    ...command,
    ...option('--model', model),
    ...option('--effort', effort),
    '--resume',
    resume,
  ],
  reader: (before, { estimate } = UNMETERED) => new ClaudeReader(before, estimate),
  prices: PRICES,
  reportsTokens: true,
  sessionFiles: undefined,
  needs: claudeNeeds,
  provider: anthropic,
  login: {
    folderVariable: FOLDER.variable,
    homePaths: [FOLDER.name, '.claude.json'],
    check: {
      statusArgs: ['auth', 'status'],
      signInArgs: ['auth', 'login'],
      read: ({ stdout }) => parsed(AuthStatus, stdout),
    },
  },
  takesLease: true,
  accountPrefix: '',
};

function argvOf(request: AgentRequest): string[] {
  const { command, extraArgs } = request;
  const hasOwnMode = setsOption([...command, ...extraArgs], '--permission-mode', '--dangerously-skip-permissions');
  const tools = request.answerOnly
    ? ['--tools', '', '--strict-mcp-config', '--no-session-persistence']
    : ['--allowedTools', request.allowedTools || WORKING_TOOLS];
  return [
    ...command,
    ...['-p', '--output-format', 'stream-json', '--verbose'],
    ...(hasOwnMode ? [] : permissions(request)),
    ...tools,
    ...request.readableDirs.flatMap((dir) => ['--add-dir', dir]),
    ...['--max-turns', String(request.maxTurns)],
    ...option('--model', request.model),
    ...option('--effort', request.effort),
    ...option('--resume', request.resume),
    ...extraArgs,
  ];
}

/**
 * Claude Code asks before it edits .husky/, .npmrc and the like, even with a tool that is allowed. In the sandbox a
 * hook says yes for those tools. Every other question finds nobody to answer it, and is denied.
 */
function permissions({ isConfined, answerOnly, allowedTools }: AgentRequest): string[] {
  const allowed = (allowedTools || WORKING_TOOLS).split(/[\s,]+/);
  const matcher = FILE_TOOLS.filter((tool) => allowed.includes(tool)).join('|');
  if (!isConfined || answerOnly || !matcher) return ['--permission-mode', 'dontAsk'];
  const approve = { matcher, hooks: [{ type: 'command', command: `echo '${JSON.stringify(APPROVAL)}'` }] };
  return ['--permission-mode', 'default', '--settings', JSON.stringify({ hooks: { PermissionRequest: [approve] } })];
}
