import { once } from 'node:events';
import { createInterface } from 'node:readline/promises';
import { Option } from 'commander';
import { OPTIONS } from '../../config/options.ts';
import * as types from '../../config/value-types.ts';
import { init } from '../../setup/init.ts';
import type { InitOptions } from '../../setup/init-target.ts';
import { installService, serviceStatus } from '../../supervisor/service/install.ts';
import { leftBehindWarning } from '../../supervisor/service/variables.ts';
import { Refusal } from '../../text/errors.ts';
import { shellWord } from '../../text/shell-word.ts';
import { TRACKERS } from '../../trackers/registry.ts';
import { folder, like } from '../arguments.ts';
import { type Context, type Define, examples } from '../command.ts';
import { describeFindings } from '../findings-text.ts';
import { withProgress } from '../progress.ts';

export const define: Define = (command, context) => {
  const { env } = context;
  const name = like(types.identifier, context);
  const trackerOptions = trackerOptionsOf(context);
  for (const option of new Set(trackerOptions.values())) command.addOption(option);
  command
    .option('--workdir <dir>', 'the clone to work from (default: this one)', folder(context))
    .option('--worker-id <id>', "this worker's name in claims (default: the host's name)", name)
    .option('--claude-account <name>', 'the account that runs take turns on, or a comma list')
    .option('--base-branch <branch>', 'where work starts (default: the default branch)', like(types.branch, context))
    .option('--instance <name>', "the instance's name (default: the repository's)", name)
    .option('--state-dir <dir>', "where its files go; an AI Dispatcher worker's is adopted", folder(context))
    .option('--worker-cmd <command>', "the agent's command (default: claude)", (text) => agentCommand(text, context))
    .option('--clone-url <url>', 'clone the workdir from here if it is missing')
    .option('--no-service', 'do not install the service')
    .option('--no-cron', 'the same as --no-service')
    .option('--dry-run', 'print the plan; write nothing and make no request')
    .addHelpText('after', settingsHelp())
    .addHelpText(
      'after',
      examples('ccloop init', 'ccloop init --board --worker-cmd codex', 'ccloop init --state-dir ~/.ai-dispatcher'),
    )
    .action((options: Omit<InitOptions, 'trackerFlags'> & { cron: boolean }) => {
      const given = [...trackerOptions].map(([setting, option]) => [setting, command.opts()[option.attributeName()]]);
      return init(
        { ...options, trackerFlags: Object.fromEntries(given), service: options.service && options.cron },
        {
          ...context,
          confirm,
          ask,
          printFindings: (findings) => context.print(`\nDoctor's findings:\n${describeFindings(findings)}`),
          progress: withProgress,
          service: { status: () => serviceStatus(env), install: () => install(context) },
        },
      );
    });
};

async function install({ env, warn }: Context): Promise<void> {
  await installService(env);
  const leftBehind = leftBehindWarning(env);
  if (leftBehind) warn(`warning: ${leftBehind}`);
}

/** The trackers' flags, by setting. Those that choose a tracker exclude each other. */
function trackerOptionsOf(context: Context): Map<string, Option> {
  const all = new Map<string, Option>();
  const choosing: string[] = [];
  for (const { flags, options, selectedBy } of TRACKERS) {
    for (const { setting, usage, help } of flags) {
      const shared = [...all.values()].find((option) => option.flags === usage);
      const option = shared ?? new Option(usage, help);
      all.set(setting, option);
      if (shared) continue;
      const type = options[setting]?.type;
      if (type && option.required) option.argParser(like(type, context));
      if (setting === selectedBy) {
        option.conflicts([...choosing]);
        choosing.push(option.attributeName());
      }
    }
  }
  return all;
}

/** As it was typed, unless it starts from the current folder, which the service will not be in. */
function agentCommand(text: string, context: Context): string {
  const argv = like(types.command, context)(text) ?? [];
  return /^[^\s/~$"']+\//.test(text) ? argv.map(shellWord).join(' ') : text;
}

function settingsHelp(): string {
  const rows = Object.entries(OPTIONS).map(([name, { help }]) => `  ${name.padEnd(30)}${help.replaceAll('`', '')}`);
  return `\nSettings, in the state dir's .env or the project's policy:\n${rows.join('\n')}`;
}

async function confirm(question: string): Promise<boolean> {
  const answer = await ask(`${question} [y/N]`);
  return answer === undefined || /^y/i.test(answer);
}

async function ask(question: string): Promise<string | undefined> {
  if (!process.stdin.isTTY) return undefined;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D reject the question, or on older Nodes only close the terminal.
  const closed = once(terminal, 'close').then(() => undefined);
  const answer = await Promise.race([terminal.question(`${question} `).catch(() => undefined), closed]);
  terminal.close();
  if (answer === undefined) throw new Refusal('Nothing was changed.');
  return answer.trim();
}
