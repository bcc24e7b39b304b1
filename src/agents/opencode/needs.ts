import { basename, join } from 'node:path';
import type { Environment } from '../../processes/spawn.ts';
import { programsNamedIn } from '../../sandbox/installations.ts';
import { entriesOf, orNothing } from '../../sandbox/links.ts';
import { readLossyText } from '../../storage/files.ts';
import type { Needs } from '../agent.ts';
import { homeFolderRules, type Placement, showSetting } from '../own-folder.ts';
import { LOGINS_VARIABLE, SETTINGS_VARIABLE } from './provider.ts';

/** Each variable names the folder that holds OpenCode's. */
export const DATA = { variable: 'XDG_DATA_HOME', name: '.local/share/opencode' };
export const CONFIG = { variable: 'XDG_CONFIG_HOME', name: '.config/opencode' };
const STATE = { variable: 'XDG_STATE_HOME', name: '.local/state/opencode' };

const MODEL = [
  ...['opencode.ai', 'models.dev', 'openrouter.ai', 'api.githubcopilot.com', 'generativelanguage.googleapis.com'],
  ...['api.anthropic.com', 'api.openai.com', 'auth.openai.com', 'chatgpt.com'],
];
const GATEWAY_SETTING = /(?<="baseURL"\s*:\s*")[^"]+/g;

export function openCodeNeeds(placement: Placement): Needs {
  const { env, home } = placement;
  const [data, config, state] = [usersFolder(DATA, env), usersFolder(CONFIG, env), usersFolder(STATE, env)];
  const ownFile = env.OPENCODE_CONFIG ? [env.OPENCODE_CONFIG] : [];
  const files = [...['config.json', 'opencode.json', 'opencode.jsonc'].map((name) => join(config, name)), ...ownFile];
  const settings = [...files.map((file) => orNothing(() => readLossyText(file))), env[SETTINGS_VARIABLE]].join('\n');
  const shared = [join(home, '.agents/skills'), ...ownFile, env.OPENCODE_CONFIG_DIR || []].flat();

  return {
    rules: [
      ...shared.flatMap((path) => showSetting(path, path)),
      ...homeFolderRules(placement, DATA.name, data, { tokens: env[LOGINS_VARIABLE] ? [] : ['auth.json'] }),
      ...homeFolderRules(placement, CONFIG.name, config, { settings: entriesOf(config).map((path) => basename(path)) }),
      // The model that the user chose last, which is its default.
      ...homeFolderRules(placement, STATE.name, state, { settings: ['model.json'] }),
    ],
    env: Object.fromEntries([DATA, CONFIG, STATE].map(({ variable }) => [variable, undefined])),
    programs: programsNamedIn(settings, env),
    endpoints: [...MODEL.map((host) => `https://${host}`), ...(settings.match(GATEWAY_SETTING) ?? [])],
    uncovered: [],
  };
}

function usersFolder({ variable, name }: typeof DATA, env: Environment): string {
  const moved = env[variable];
  return moved ? join(moved, basename(name)) : join(env.HOME ?? '', name);
}
