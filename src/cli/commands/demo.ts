import { join } from 'node:path';
import { Option } from 'commander';
import { NAMED_AGENTS } from '../../agents/registry.ts';
import { type Demo, startDemo } from '../../demo/demo.ts';
import type { DemoOptions } from '../../demo/demo-home.ts';
import { digestText } from '../../overview/digest.ts';
import { programPath } from '../../processes/programs.ts';
import { messageOf } from '../../text/errors.ts';
import { plainText } from '../../text/terminal-text.ts';
import { type Context, type Define, examples } from '../command.ts';
import { withProgress } from '../progress.ts';

export const define: Define = (command, context) => {
  command
    .addOption(
      new Option('--agent <name>', 'use a real agent, at your expense').choices(NAMED_AGENTS.map(({ kind }) => kind)),
    )
    .addHelpText('after', examples('ccloop demo', 'ccloop demo --agent claude'))
    .action(async ({ agent }: Pick<DemoOptions, 'agent'>) => {
      const signalled = new Promise<void>((resolve) => {
        for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
      });
      const watched = Boolean(process.stdin.isTTY && process.stdout.isTTY) && context.env.TERM !== 'dumb';
      const demo = await withProgress('Setting up the demo', () => startDemo(context.env, { agent, watched }));
      try {
        await Promise.race([signalled, watched ? watch(demo, context) : report(demo, context, agent)]);
      } catch (error) {
        context.warn(`ccloop: ${messageOf(error)}`);
        process.exitCode = 1;
      }
      await demo.close();
      // Steps that were under way must not go on in a folder that is gone.
      process.exit();
    });
};

async function watch(demo: Demo, context: Context): Promise<void> {
  const { runConsole } = await import('../../tui/console.ts');
  const env = { ...context.env, CCLOOP_HOME: demo.env.CCLOOP_HOME };
  await runConsole({
    env,
    readOnly: false,
    ccloop: [process.execPath, programPath('ccloop')],
    restoreUnder: join(demo.folder, 'restored'),
  });
  context.print('That was the demo, and its folder is removed. To begin for real, run `ccloop init` in a clone.');
}

async function report(demo: Demo, context: Context, agent: DemoOptions['agent']): Promise<void> {
  context.print(`No terminal, so the demo runs to its end. The agent is ${agent ?? 'a script'}.\n`);
  context.print(plainText(digestText(await demo.end(), Date.now())));
}
