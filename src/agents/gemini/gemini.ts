import { type Agent, type AgentRequest, UNATTENDED, UNMETERED } from '../agent.ts';
import { option, setsOption } from '../command-line.ts';
import { FOLDER, geminiNeeds, HOME_VARIABLE } from './needs.ts';
import { PRICES } from './prices.ts';
import { google } from './provider.ts';
import { GeminiReader, RETRY } from './reader.ts';
import { sessionFiles } from './session-files.ts';

const ENV = {
  ...UNATTENDED,
  // Otherwise a lost login makes it ask whether to open a browser.
  NO_BROWSER: 'true',
  // Otherwise a parent process passes on a second SIGTERM, which ends it before it has saved the conversation.
  GEMINI_CLI_NO_RELAUNCH: 'true',
};

export const gemini: Agent = {
  kind: 'gemini',
  isProgram: (name) => /^gemini(?![a-z])/i.test(name),
  invocation: (request) => ({ argv: argvOf(request), env: ENV }),
  interactive: ({ command, model, resume }) => [...command, '--skip-trust', ...option('-m', model), '--resume', resume],
  reader: (before, { estimate } = UNMETERED) => new GeminiReader(before !== undefined, estimate),
  streamedStderr: RETRY,
  prices: PRICES,
  reportsTokens: true,
  sessionFiles,
  loadsEnvFiles: true,
  needs: geminiNeeds,
  provider: google,
  login: { folderVariable: HOME_VARIABLE, homePaths: [FOLDER], check: undefined },
  takesLease: false,
  accountPrefix: 'gemini:',
};

/** With nobody to ask, the default mode leaves only the tools that read. */
function argvOf({ command, extraArgs, answerOnly, readableDirs, model, resume }: AgentRequest): string[] {
  const own = [...command, ...extraArgs];
  const mode = answerOnly ? 'default' : 'yolo';
  return [
    ...command,
    ...['--skip-trust', '--output-format', 'stream-json'],
    ...(setsOption(own, '--approval-mode', '--yolo', '-y') ? [] : ['--approval-mode', mode]),
    ...readableDirs.flatMap((dir) => ['--include-directories', dir]),
    ...(setsOption(own, '-m', '--model') ? [] : option('-m', model)),
    ...option('--resume', resume),
    ...extraArgs,
  ];
}
