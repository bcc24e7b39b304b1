import { shellWord } from '../../text/shell-word.ts';
import type { Service } from './service.ts';

/** For a machine with no service manager: each instance ticks once a minute. */
export function renderCron({ argv, variables }: Service, instances: string[]): string {
  const environment = Object.entries(variables).map(([name, value]) => `${name}=${shellWord(value)}`);
  const lines = instances.map((instance) => {
    const command = [...environment, ...[...argv, 'tick', instance].map(shellWord)].join(' ');
    // cron reads a bare % as a line break.
    return `* * * * * ${command.replaceAll('%', '\\%')} >/dev/null\n`;
  });
  return lines.join('');
}
