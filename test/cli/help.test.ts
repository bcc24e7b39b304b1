import { Command } from 'commander';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/command-table.ts';

/** These act, or print a file or a screen. Any other command prints data. */
const WITHOUT_DATA = [
  ...[
    'demo',
    'init',
    'supervise',
    'ui',
    'attach',
    'instances remove',
    'accounts add',
    'accounts remove',
    'accounts resume',
  ],
  ...['service install', 'service uninstall', 'service print'],
];

test('every command has help with an example, and --json if it prints data', async () => {
  const program = new Command('ccloop');
  for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
    (await load()).define(program.command(name).description(summary), { env: {}, cwd: '/' });
  }
  const commands = walk(program);

  const unexplained = commands.filter(
    ({ command, name }) => !command.description() || !helpOf(command).match(`\nExamples?:\n[^]*ccloop ${name}\\b`),
  );
  expect(unexplained.map(({ name }) => name)).toEqual([]);

  const leaves = commands.filter(({ command }) => command.commands.length === 0);
  const withoutJson = leaves.filter(({ command }) => !/^ +--json /m.test(helpOf(command)));
  expect(withoutJson.map(({ name }) => name)).toEqual(WITHOUT_DATA);
});

function walk(parent, above = []) {
  return parent.commands.flatMap((command) => {
    const names = [...above, command.name()];
    return [{ command, name: names.join(' ') }, ...walk(command, names)];
  });
}

function helpOf(command) {
  const parts = [];
  command.configureOutput({ writeOut: (text) => parts.push(text) }).outputHelp();
  return parts.join('');
}
