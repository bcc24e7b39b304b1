import { join } from 'node:path';
import { readLossyText } from '../../storage/files.ts';
import { messageOf } from '../../text/errors.ts';
import { tokenFromShell } from '../without-shell.ts';
import { type CheckedInstance, type Finding, fail, warn } from './finding.ts';

/** What works from this shell only. That fails an installed service, and is a warning for cron. */
export async function checkUnattended({ stateDir, settings, env, service }: CheckedInstance): Promise<Finding[]> {
  const [found, who] = service ? [fail, 'the service'] : [warn, 'a service or cron'];
  const file = join(stateDir, '.env');
  try {
    const source = tokenFromShell({ stateDir, envText: readLossyText(file) ?? '', settings }, env)?.source;
    if (!source || (await source.program?.token(settings, { ...env, PATH: service?.path ?? env.PATH }))) return [];
    const fix = `Write it out as ${source.setting} in ${file}.`;
    return [found('token', `The token is in this shell only, so ${who} has none.`, fix)];
  } catch (error) {
    return [found('settings', `For ${who}, ${messageOf(error)}`, 'Write the value out.')];
  }
}
