import { type EffectiveSetting, effectiveSettings } from '../../setup/effective-settings.ts';
import { plainText } from '../../text/terminal-text.ts';
import { chooseInstance } from '../choose-instance.ts';
import { type Define, examples, printJson } from '../command.ts';
import { formatTable } from '../table.ts';

export const define: Define = (command, context) => {
  command
    .argument('[instance]', 'may be left out where it is clear')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('ccloop config', 'ccloop config api --json'))
    .action(async (name: string | undefined, { json }: { json?: boolean }) => {
      const entry = chooseInstance(context, name);
      const { settings, warnings } = await effectiveSettings(entry, context.env);
      if (json) return printJson(context, { instance: entry.name, stateDir: entry.stateDir, settings, warnings });
      const rows = settings.flatMap((setting) => rowsOf(setting, entry.stateDir));
      context.print(plainText(`${entry.name}, in ${entry.stateDir}\n`));
      context.print(formatTable([['SETTING', 'FROM', 'VALUE'], ...rows]));
      for (const warning of warnings) context.warn(warning);
    });
};

/** A value of several lines takes a row for each. */
function rowsOf({ name, value, source }: EffectiveSetting, stateDir: string): string[][] {
  const words = Array.isArray(value) ? value.map((word) => (/\s/.test(word) ? JSON.stringify(word) : word)) : [value];
  const [first = '', ...rest] = (words.join(' ') || '-').split('\n');
  return [[name, source.replace(`${stateDir}/`, ''), first], ...rest.map((line) => ['', '', line])];
}
