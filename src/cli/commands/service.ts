import { Option } from 'commander';
import { entriesOf, readRegistry } from '../../config/registry.ts';
import { LINGERING_FIX, NO_LINGERING, WITHOUT_SERVICE } from '../../setup/service-state.ts';
import { renderCron } from '../../supervisor/service/cron.ts';
import { installService, NATIVE_MANAGER, serviceStatus, uninstallService } from '../../supervisor/service/install.ts';
import { launchd } from '../../supervisor/service/launchd.ts';
import { serviceOf } from '../../supervisor/service/service.ts';
import { systemd } from '../../supervisor/service/systemd.ts';
import { leftBehindWarning } from '../../supervisor/service/variables.ts';
import { Refusal } from '../../text/errors.ts';
import { type Context, type Define, examples, printJson } from '../command.ts';

const FORMATS = ['systemd', 'launchd', 'cron'] as const;
type Format = (typeof FORMATS)[number];

export const define: Define = (command, context) => {
  command.addHelpText('after', examples('ccloop service install', 'ccloop service print --format cron'));
  command
    .command('install')
    .description("Install and start it, with this shell's PATH, proxy and model variables")
    .addHelpText('after', examples('ccloop service install'))
    .action(() => install(context));
  command
    .command('uninstall')
    .description('Stop and remove it; agents keep running')
    .addHelpText('after', examples('ccloop service uninstall'))
    .action(async () => {
      const removed = await uninstallService(context.env);
      context.print(removed ? 'Removed the service. Agents that were running go on.' : 'No service is installed.');
    });
  command
    .command('status')
    .description('Say whether it is installed and running')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('ccloop service status --json'))
    .action(({ json }: { json?: boolean }) => status(context, json));
  command
    .command('print')
    .description('Print its file, and install nothing')
    .addOption(new Option('--format <format>', 'what to print').choices(FORMATS).default(NATIVE_MANAGER.name))
    .addHelpText('after', examples('ccloop service print --format cron'))
    .action(({ format }: { format: Format }) => context.print(render(format, context).trimEnd()));
};

async function install({ env, print, warn }: Context): Promise<void> {
  const { manager, answers, file, lingers } = await serviceStatus(env);
  if (!answers)
    throw new Error(`${manager} does not answer for this user, so nothing was installed. ${WITHOUT_SERVICE}`);
  await installService(env);
  print(
    `Installed and started ${file}.\nIt does not inherit this shell's tokens; \`ccloop doctor\` says if it lacks one.`,
  );
  const leftBehind = leftBehindWarning(env);
  if (leftBehind) warn(`warning: ${leftBehind}`);
  if (lingers === false) warn(`warning: ${NO_LINGERING} ${LINGERING_FIX}`);
}

async function status(context: Context, json?: boolean): Promise<void> {
  const state = await serviceStatus(context.env);
  if (json) return printJson(context, state);
  if (!state.answers) context.print(`${state.manager} does not answer for this user. ${WITHOUT_SERVICE}`);
  else if (!state.installed) context.print('No service is installed. Run: ccloop service install');
  else if (state.running) context.print(`The service is running, from ${state.file}.`);
  else context.print(`The service in ${state.file} is stopped. Start it with: ccloop service install`);
  if (state.installed && state.lingers === false) context.warn(`warning: ${NO_LINGERING} ${LINGERING_FIX}`);
}

function render(format: Format, { env }: Context): string {
  if (format !== 'cron') return { systemd, launchd }[format].render(serviceOf(env));
  const names = entriesOf(readRegistry(env)).map(({ name }) => name);
  if (names.length === 0) throw new Refusal('There is no instance to tick yet. Run: ccloop init --no-service');
  return renderCron(serviceOf(env), names);
}
