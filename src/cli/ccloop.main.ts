#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { hasCode, messageOf, Refusal } from '../text/errors.ts';
import { type Context, examples } from './command.ts';
import { COMMANDS } from './command-table.ts';

const context: Context = {
  env: { ...process.env },
  cwd: process.cwd(),
  print: (text) => process.stdout.write(`${text}\n`),
  warn: (text) => process.stderr.write(`${text}\n`),
};

// `ccloop logs | head` closes the pipe early, and that is no failure.
process.stdout.on('error', (error) => process.exit(hasCode(error, 'EPIPE') ? 0 : 1));

const program = new Command('ccloop')
  .description(manifest.description)
  .version(manifest.version)
  .addHelpText('after', examples('ccloop demo', 'ccloop init && ccloop ui'))
  .showHelpAfterError('Add --help to see the usage.')
  .exitOverride();

try {
  const [first, second] = process.argv.slice(2);
  const called = first === 'help' ? second : first;
  for (const [name, { summary, load }] of Object.entries(COMMANDS)) {
    const command = program.command(name).description(summary);
    if (name === called) (await load()).define(command, context);
  }
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    context.warn(`ccloop: ${messageOf(error)}`);
    process.exitCode = error instanceof Refusal ? error.exitCode : 1;
  }
}
