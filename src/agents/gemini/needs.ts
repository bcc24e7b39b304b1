import { join } from 'node:path';
import type { Environment } from '../../processes/spawn.ts';
import { programsNamedIn } from '../../sandbox/installations.ts';
import { orNothing } from '../../sandbox/links.ts';
import { readLossyText } from '../../storage/files.ts';
import type { Needs } from '../agent.ts';
import { homeFolderRules, type Placement, showSetting } from '../own-folder.ts';
import { google } from './provider.ts';

/** The variable names a stand-in for the home, and the folder is in that. */
export const HOME_VARIABLE = 'GEMINI_CLI_HOME';
export const FOLDER = '.gemini';

const SETTINGS = [
  ...['settings.json', 'keybindings.json', 'google_accounts.json', 'GEMINI.md', '.env'],
  ...['skills', 'agents', 'commands', 'extensions', 'policies', 'hooks'],
];
/** A Google login, and a key that was typed into the program. */
const TOKENS = ['oauth_creds.json', 'gemini-credentials.json'];

const MODEL = ['generativelanguage', 'cloudcode-pa', 'oauth2', 'www', 'aiplatform'];
const GATEWAY_VARIABLES = ['GOOGLE_GEMINI_BASE_URL', 'GOOGLE_VERTEX_BASE_URL', 'CODE_ASSIST_ENDPOINT'];

export function usersFolder(env: Environment): string {
  return join(env[HOME_VARIABLE] || env.HOME || '', FOLDER);
}

export function geminiNeeds(placement: Placement): Needs {
  const { env, home } = placement;
  const outside = usersFolder(env);
  const tokens = google.payingKeys.some((name) => env[name]) ? [] : TOKENS;
  const sharedSkills = join(home, '.agents/skills');
  return {
    rules: [
      ...showSetting(sharedSkills, sharedSkills),
      ...homeFolderRules(placement, FOLDER, outside, { settings: SETTINGS, tokens }),
    ],
    // Its own sandbox is a container, which cannot start inside ccloop's.
    env: { [HOME_VARIABLE]: undefined, GEMINI_SANDBOX: 'false' },
    programs: programsNamedIn(orNothing(() => readLossyText(join(outside, 'settings.json'))) ?? '', env),
    endpoints: [
      ...MODEL.map((service) => `https://${service}.googleapis.com`),
      ...GATEWAY_VARIABLES.flatMap((name) => env[name] ?? []),
    ],
    uncovered: [],
  };
}
