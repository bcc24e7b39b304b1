import { join } from 'node:path';
import type { Rule } from '../../sandbox/access.ts';
import { programsNamedIn } from '../../sandbox/installations.ts';
import { orNothing } from '../../sandbox/links.ts';
import { readLossyText } from '../../storage/files.ts';
import type { Needs } from '../agent.ts';
import { hasTokenFile, LOGIN, openLogin, paysByKey } from '../login-folder.ts';
import { locate, type OwnFolder, ownFolderRules, type Placement, showSetting } from '../own-folder.ts';
import { GATEWAY_URL, openai } from './provider.ts';

const FOLDERS = ['skills', 'agents', 'prompts', 'rules', 'plugins', 'memories'];

export const FOLDER: OwnFolder = {
  variable: 'CODEX_HOME',
  name: '.codex',
  tokenFile: 'auth.json',
  keys: openai.payingKeys,
  settings: {
    'config.toml': '',
    'AGENTS.md': '',
    'AGENTS.override.md': '',
    'hooks.json': '{}\n',
    '.env': '',
    ...Object.fromEntries(FOLDERS.map((name) => [name, undefined])),
  },
  guarded: ['managed_config.toml', 'instructions.md'],
  transcripts: 'sessions',
};

const MODEL = ['api.openai.com', 'auth.openai.com', 'chatgpt.com'];
const GATEWAY_VARIABLES = [GATEWAY_URL, 'CODEX_REFRESH_TOKEN_URL_OVERRIDE'];
const GATEWAY_SETTING = /(?<=base_url\s*=\s*["']?)https?:\/\/[^\s"']+/g;

export function codexNeeds(placement: Placement, argv: readonly string[]): Needs {
  const { env, home } = placement;
  const { outside, inside } = locate(FOLDER, placement);
  const login = !paysByKey(FOLDER, env) && hasTokenFile(FOLDER, outside) && openLogin(FOLDER, outside);
  const token: Rule = { kind: 'link', path: join(inside, FOLDER.tokenFile), target: join(LOGIN, FOLDER.tokenFile) };
  const read = (name: string): string => orNothing(() => readLossyText(join(outside, name))) ?? '';
  const config = [read('config.toml').replace(/^\s*#.*/gm, ''), ...argv].join('\n');
  const sharedSkills = join(home, '.agents/skills');

  return {
    rules: [
      ...showSetting(sharedSkills, sharedSkills),
      ...ownFolderRules(FOLDER, placement),
      ...(login ? [...login.rules, token] : []),
    ],
    env: env[FOLDER.variable] ? { [FOLDER.variable]: inside } : {},
    programs: programsNamedIn(`${config}\n${read('hooks.json')}`, env),
    endpoints: [
      ...MODEL.map((host) => `https://${host}`),
      ...GATEWAY_VARIABLES.flatMap((name) => env[name] ?? []),
      ...(config.match(GATEWAY_SETTING) ?? []),
    ],
    uncovered: login ? login.uncovered : [],
  };
}
