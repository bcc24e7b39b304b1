import { existsSync } from 'node:fs';
import { Option } from 'commander';
import { resumed } from '../../accounts/health.ts';
import { readAccountRow, resumedText } from '../../accounts/rows.ts';
import { accountUses } from '../../accounts/uses.ts';
import { type AccountConfig, readRegistry, updateRegistry } from '../../config/registry.ts';
import { percentage, splitList, usd } from '../../config/value-types.ts';
import { PlainHost } from '../../instances/plain-host.ts';
import type { AccountRow } from '../../overview/rows.ts';
import { connect } from '../../supervisor/client.ts';
import { Refusal } from '../../text/errors.ts';
import { shellWord } from '../../text/shell-word.ts';
import { accountNote, spendText } from '../account-text.ts';
import { folder, like } from '../arguments.ts';
import { type Context, type Define, examples, printJson } from '../command.ts';
import { formatTable } from '../table.ts';

export const define: Define = (command, context) => {
  const adding = 'ccloop accounts add work --config-dir ~/.claude-work';
  command.addHelpText('after', examples('ccloop accounts list', adding));
  command
    .command('list', { isDefault: true })
    .description('List the accounts, and how each stands')
    .option('--json', 'print JSON')
    .addHelpText('after', examples('ccloop accounts list --json'))
    .action(({ json }: { json?: boolean }) => list(context, json));
  command
    .command('add <name>')
    .description('Say how an account logs in or pays; adding it again changes what is given')
    .option('--config-dir <dir>', 'the folder that holds its login', folder(context))
    .addOption(new Option('--api-key-env <variable>', 'the variable that holds its API key').conflicts('configDir'))
    .option('--daily-budget-usd <amount>', 'the most that it may spend in a day', like(usd, context))
    .option('--reserve <percent>', 'how much of each usage window to leave for its owner', like(percentage, context))
    .addHelpText('after', examples(adding, 'ccloop accounts add work --reserve 20'))
    .action((name: string, account: AccountConfig) => add(context, name, account));
  command
    .command('remove <name>')
    .description('Forget an account; its login stays on disk')
    .addHelpText('after', examples('ccloop accounts remove work'))
    .action((name: string) => remove(context, name));
  command
    .command('resume <name>')
    .description('End the rest of an account, or unpark it')
    .addHelpText('after', examples('ccloop accounts resume work'))
    .action((name: string) => resume(context, name));
};

async function list(context: Context, json?: boolean): Promise<void> {
  const { host, config, uses } = open(context);
  const distinct = uses.filter((use) => uses.find(({ key }) => key === use.key) === use);
  const read = distinct.map(({ key, name, address }) =>
    readAccountRow(key, host.accounts(address), config.accounts[name]),
  );
  const stored = await Promise.all(read).finally(() => host.close());
  // Only a supervisor knows who waits.
  const client = await connect(context.env);
  const live = await client?.call('snapshot', {}).finally(() => client.close());
  const rows = stored.map((row) => ({
    ...row,
    waiting: live?.accounts.find(({ name }) => name === row.name)?.waiting ?? [],
  }));

  if (json) printJson(context, rows);
  else if (rows.length === 0)
    context.print('There is no account yet. Run `ccloop init` or `ccloop accounts add NAME`.');
  else context.print(formatTable([['ACCOUNT', 'STATE', 'BILLING', 'TODAY', 'NOTE'], ...rows.map(cellsOf)]));
}

function cellsOf(row: AccountRow): string[] {
  return [row.name, row.state, row.billing, spendText(row), accountNote(row, Date.now())];
}

async function add({ env, print }: Context, name: string, given: AccountConfig): Promise<void> {
  if (splitList(name)[0] !== name)
    throw new Refusal("An account's name cannot hold a comma or a semicolon, or be blank.");
  if (given.apiKeyEnv !== undefined && !/^[A-Za-z_]\w*$/.test(given.apiKeyEnv)) {
    throw new Refusal('--api-key-env takes the name of a variable, such as WORK_API_KEY, and not the key itself.');
  }
  await updateRegistry(env, (config) => {
    const before = config.accounts[name];
    const kept =
      given.configDir || given.apiKeyEnv
        ? { dailyBudgetUsd: before?.dailyBudgetUsd, reserve: before?.reserve }
        : before;
    return { ...config, accounts: { ...config.accounts, [name]: { ...kept, ...given } } };
  });
  print(`Saved the account ${name}. An instance uses it when CLAUDE_ACCOUNT in its .env names it.`);
  if (given.configDir && !existsSync(given.configDir)) {
    const dir = shellWord(given.configDir);
    print(`That folder has no login yet. For Claude Code, run: CLAUDE_CONFIG_DIR=${dir} claude auth login`);
  }
}

async function remove(context: Context, name: string): Promise<void> {
  await updateRegistry(context.env, (config) => {
    if (!Object.hasOwn(config.accounts, name))
      throw new Refusal(`No account named "${name}" was added. See: ccloop accounts list`);
    const { [name]: _removed, ...accounts } = config.accounts;
    return { ...config, accounts };
  });
  context.print(`Removed the account ${name}.`);
  if (open(context).uses.some((use) => use.name === name)) {
    context.warn(`warning: An instance still names ${name}, and now runs on whichever login its agent finds.`);
  }
}

async function resume(context: Context, wanted: string): Promise<void> {
  const { config, host, uses } = open(context);
  const chosen = uses.filter(({ key, name }) => key === wanted || name === wanted);
  if (chosen.length === 0) throw new Refusal(`There is no account named "${wanted}". See: ccloop accounts list`);
  const rows: AccountRow[] = [];
  try {
    for (const { key, name, address } of chosen) {
      await (await host.accounts(address)).update(key, resumed);
      rows.push(await readAccountRow(key, host.accounts(address), config.accounts[name]));
    }
  } finally {
    await host.close();
  }
  // This only wakes the instances that wait, so it does no harm if the supervisor knows no such account.
  const client = await connect(context.env);
  await Promise.allSettled(chosen.map(({ key }) => client?.call('act', { type: 'resume-account', account: key })));
  client?.close();
  context.print(resumedText(wanted, rows));
}

function open({ env }: Context) {
  const config = readRegistry(env);
  return {
    config,
    uses: accountUses(config, env),
    host: new PlainHost(
      env,
      () => config,
      () => {},
    ),
  };
}
