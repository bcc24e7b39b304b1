import { join } from 'node:path';
import { readText } from '../../storage/files.ts';
import { messageOf } from '../../text/errors.ts';
import { inheritedToken, tokenOfGh } from '../../trackers/github/token.ts';
import { settingsWithoutShell } from '../without-shell.ts';
import { type CheckedInstance, type Finding, fail, warn } from './finding.ts';

/** What works from this shell only. That fails an installed service, and is a warning for cron. */
export async function checkUnattended({ stateDir, settings, env, service }: CheckedInstance): Promise<Finding[]> {
  const [found, who] = service ? [fail, 'the service'] : [warn, 'a service or cron'];
  const file = join(stateDir, '.env');
  try {
    if (settingsWithoutShell(stateDir, readText(file) ?? '', env).GH_TOKEN) return [];
  } catch (error) {
    return [found('settings', `For ${who}, ${messageOf(error)}`, 'Write the value out.')];
  }
  const isInShell = settings.REPO && (settings.GH_TOKEN ?? inheritedToken(env));
  if (!isInShell || (await tokenOfGh(settings, { ...env, PATH: service?.path ?? env.PATH }))) return [];
  return [
    found('token', `The token is in this shell only, so ${who} has none.`, `Write it out as GH_TOKEN in ${file}.`),
  ];
}
