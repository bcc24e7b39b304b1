import { once } from 'node:events';
import { createInterface } from 'node:readline/promises';
import { Option } from 'commander';
import { MACHINE_OPTIONS, OPTIONS } from '../../config/options.ts';
import * as types from '../../config/value-types.ts';
import { init } from '../../setup/init.ts';
import type { InitOptions } from '../../setup/init-target.ts';
import { installService, serviceStatus } from '../../supervisor/service/install.ts';
import { shellWord } from '../../text/shell-word.ts';
import { folder, like } from '../arguments.ts';
import { type Context, type Define, examples } from '../command.ts';
import { withProgress } from '../progress.ts';

export const define: Define = (command, context) => {
  const { env } = context;
  const name = like(types.identifier, context);
  command
    .option('--repo <owner/name>', 'the GitHub repository (default: that of origin)', like(types.repository, context))
    .addOption(new Option('--board', 'keep tasks on a file board, with no GitHub').conflicts('repo'))
    .option('--workdir <dir>', 'the clone to work from (default: this one)', folder(context))
    .option('--worker-id <id>', "this worker's name in claims (default: the host's name)", name)
    .option('--claude-account <name>', 'the account that runs take turns on, or a comma list')
    .option('--base-branch <branch>', 'where work starts (default: the default branch)', like(types.branch, context))
    .option('--instance <name>', "the instance's name (default: the repository's)", name)
    .option('--state-dir <dir>', "where its files go; an AI Dispatcher worker's is adopted", folder(context))
    .option('--worker-cmd <command>', "the agent's command (default: claude)", (text) => agentCommand(text, context))
    .option('--clone-url <url>', 'clone the workdir from here if it is missing')
    .option('--api-url <url>', "GitHub Enterprise's API", like(MACHINE_OPTIONS.GITHUB_API_URL.type, context))
    .option('--no-service', 'do not install the service')
    .option('--no-cron', 'the same as --no-service')
    .option('--dry-run', 'print the plan; write nothing and make no request')
    .addHelpText('after', settingsHelp())
    .addHelpText(
      'after',
      examples('ccloop init', 'ccloop init --board --worker-cmd codex', 'ccloop init --state-dir ~/.ai-dispatcher'),
    )
    .action((options: InitOptions & { cron: boolean }) =>
      init(
        { ...options, service: options.service && options.cron },
        {
          ...context,
          confirm,
          progress: withProgress,
          service: { status: () => serviceStatus(env), install: () => installService(env) },
        },
      ),
    );
};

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
  if (!process.stdin.isTTY) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  // Ctrl-C and Ctrl-D reject the question, or on older Nodes only close the terminal. Either is a no.
  const closed = once(terminal, 'close').then(() => '');
  const answer = await Promise.race([terminal.question(`${question} [y/N] `).catch(() => ''), closed]);
  terminal.close();
  return /^y/i.test(answer.trim());
}
