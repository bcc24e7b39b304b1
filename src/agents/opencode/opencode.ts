import { type Agent, type AgentRequest, UNATTENDED, UNMETERED } from '../agent.ts';
import { option, setsOption } from '../command-line.ts';
import { CONFIG, DATA, openCodeNeeds } from './needs.ts';
import { anyProvider } from './provider.ts';
import { OpenCodeReader, REQUEST } from './reader.ts';

const ENV = { ...UNATTENDED, OPENCODE_DISABLE_AUTOUPDATE: '1' };
const NO_TOOLS = { OPENCODE_PERMISSION: JSON.stringify({ '*': 'deny' }) };

/** It may call the models of any of `makers`, so it knows their prices. */
export function openCode(makers: Agent[]): Agent {
  return {
    kind: 'opencode',
    isProgram: (name) => /^opencode(?![a-z])/i.test(name),
    invocation: (request) => ({ argv: argvOf(request), env: { ...ENV, ...(request.answerOnly && NO_TOOLS) } }),
    interactive: ({ command, model, resume }) => [
      ...(command.includes('run') ? command.slice(0, command.lastIndexOf('run')) : command),
      ...option('--model', model),
      ...['--session', resume],
    ],
    reader: (before, { estimate } = UNMETERED) => new OpenCodeReader(before !== undefined, estimate),
    streamedStderr: REQUEST,
    prices: Object.fromEntries(makers.flatMap(({ prices }) => Object.entries(prices))),
    reportsTokens: true,
    sessionFiles: undefined,
    needs: openCodeNeeds,
    provider: anyProvider,
    login: {
      folderVariable: DATA.variable,
      homePaths: [DATA.name, CONFIG.name],
      check: {
        statusArgs: ['auth', 'list'],
        signInArgs: ['auth', 'login'],
        // With none it may still have a key in its settings, or a model that needs none.
        read: ({ stdout }) =>
          /\b[1-9]\d* (?:credential|environment var)/.test(stdout) ? { loggedIn: true } : undefined,
      },
    },
    takesLease: false,
    accountPrefix: 'opencode:',
  };
}

function argvOf({ command, extraArgs, cwd, model, effort, resume }: AgentRequest): string[] {
  const own = [...command, ...extraArgs];
  const unlessSet = (...args: string[]) => (setsOption(own, args[0] ?? '') ? [] : args);
  return [
    ...command,
    ...(command.slice(1).includes('run') ? [] : ['run']),
    ...unlessSet('--format', 'json'),
    ...unlessSet('--auto'),
    // Only its log tells a wait for a retry from a slow model.
    ...unlessSet('--print-logs'),
    ...unlessSet('--log-level', 'INFO'),
    // Otherwise it pays a model for a title, and does not report that.
    ...unlessSet('--title', 'ccloop'),
    ...['--dir', cwd],
    ...(setsOption(own, '-m') ? [] : unlessSet(...option('--model', model))),
    ...unlessSet(...option('--variant', effort)),
    ...option('--session', resume),
    ...extraArgs,
  ];
}
