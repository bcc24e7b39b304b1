import { join } from 'node:path';
import { readLossyText } from '../../storage/files.ts';
import type { ServiceEnvironment } from '../../supervisor/service/environment.ts';
import { messageOf } from '../../text/errors.ts';
import { tokenFromShell } from '../without-shell.ts';
import { type CheckedInstance, type Finding, warn } from './finding.ts';

/** What works from this shell only. With a service installed, the other checks have met whatever that breaks. */
export async function checkUnattended(checked: CheckedInstance, ofService: ServiceEnvironment): Promise<Finding[]> {
  const { stateDir, settings, env, extraEnv, service } = checked;
  const file = join(stateDir, '.env');
  if (service) {
    const names = ofService.differing.filter((name) => !(name in extraEnv));
    const fix = `If work needs them, run \`ccloop service install\` again, and set those that it names in ${file}.`;
    return names.length > 0 ? [warn('variables', `The service lacks this shell's ${names.join(', ')}.`, fix)] : [];
  }
  try {
    const source = tokenFromShell(
      { stateDir, envText: readLossyText(file) ?? '', settings },
      env,
      ofService.env,
    )?.source;
    if (!source || (await source.program?.token(settings, ofService.env))) return [];
    const fix = `Write it out as ${source.setting} in ${file}.`;
    return [warn('token', 'The token is in this shell only, so a service or cron has none.', fix)];
  } catch (error) {
    return [warn('settings', `For a service or cron, ${messageOf(error)}`, 'Write the value out.')];
  }
}
