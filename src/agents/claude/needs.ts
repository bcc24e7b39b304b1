import { join } from 'node:path';
import * as z from 'zod';
import type { Rule } from '../../sandbox/access.ts';
import { programsNamedIn } from '../../sandbox/installations.ts';
import { orNothing, realOf } from '../../sandbox/links.ts';
import { readLossyText } from '../../storage/files.ts';
import type { Needs } from '../agent.ts';
import { hasTokenFile, LOGIN, openLogin, paysByKey } from '../login-folder.ts';
import { locate, type OwnFolder, ownFolderRules, type Placement } from '../own-folder.ts';
import { anthropic } from './provider.ts';

const FOLDERS = ['skills', 'agents', 'commands', 'plugins', 'hooks', 'rules', 'output-styles', 'workflows'];

export const FOLDER: OwnFolder = {
  variable: 'CLAUDE_CONFIG_DIR',
  name: '.claude',
  tokenFile: '.credentials.json',
  keys: [...anthropic.payingKeys, ...anthropic.loginTokens],
  settings: {
    'settings.json': '{}\n',
    'settings.local.json': '{}\n',
    'CLAUDE.md': '',
    ...Object.fromEntries(FOLDERS.map((name) => [name, undefined])),
  },
  guarded: ['.config.json', '.claude.json', 'keybindings.json', 'remote-settings.json'],
  transcripts: 'projects',
};

const MODEL = ['api.anthropic.com', 'console.anthropic.com', 'platform.claude.com', 'claude.ai'];
const GATEWAY_VARIABLE = /^ANTHROPIC_\w*BASE_URL$/;

const Settings = z.object({ env: z.record(z.string(), z.unknown()).optional() });
const State = z.looseObject({ projects: z.unknown().optional(), mcpServers: z.unknown().optional() });

export function claudeNeeds(placement: Placement): Needs {
  const { env, home } = placement;
  const { outside, inside } = locate(FOLDER, placement);
  const isMoved = Boolean(env[FOLDER.variable]);
  const usesLogin = !paysByKey(FOLDER, env);
  const keychain = usesLogin && process.platform === 'darwin';
  // The Keychain's entry is named after the folder, unless that is the default one.
  const login = usesLogin && (hasTokenFile(FOLDER, outside) || (keychain && isMoved)) && openLogin(FOLDER, outside);

  const settingsText = orNothing(() => readLossyText(join(outside, 'settings.json'))) ?? '{}';
  const variables = { ...env, ...parsed(Settings, settingsText)?.env };
  const gateways = Object.entries(variables).filter(([name]) => GATEWAY_VARIABLE.test(name));

  // Claude Code rewrites this file at every start, so it gets a copy, without the user's other projects.
  const stateText = orNothing(() => readLossyText(join(isMoved ? outside : home, '.claude.json')));
  const { projects: _, ...state } = parsed(State, stateText ?? '{}') ?? {};
  const copy: Rule = {
    kind: 'file',
    path: join(isMoved ? inside : home, '.claude.json'),
    text: JSON.stringify({ ...state, ...firstStartAnswers(placement) }),
  };

  return {
    rules: [...ownFolderRules(FOLDER, placement), ...(login ? login.rules : []), copy],
    env: {
      CLAUDE_CODE_TMPDIR: realOf('/tmp'),
      ...(isMoved && { [FOLDER.variable]: inside }),
      ...(login && { CLAUDE_SECURESTORAGE_CONFIG_DIR: LOGIN }),
    },
    programs: programsNamedIn(`${settingsText}\n${JSON.stringify(state.mcpServers)}`, env),
    endpoints: [...MODEL.map((host) => `https://${host}`), ...gateways.map(([, address]) => String(address))],
    uncovered: login ? login.uncovered : [],
    keychain,
  };
}

/** The copy is made anew for each start, so these questions would be asked every time, and their default is to exit. */
function firstStartAnswers({ attachedIn, env }: Placement): object {
  if (!attachedIn) return {};
  return {
    hasCompletedOnboarding: true,
    projects: { [attachedIn]: { hasTrustDialogAccepted: true } },
    customApiKeyResponses: { approved: env.ANTHROPIC_API_KEY ? [env.ANTHROPIC_API_KEY.slice(-20)] : [], rejected: [] },
  };
}

export function parsed<T>(schema: z.ZodType<T>, text: string): T | undefined {
  return orNothing(() => schema.parse(JSON.parse(text)));
}
