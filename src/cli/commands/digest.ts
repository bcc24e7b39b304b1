import { recentRuns } from '../../instances/status/last-known.ts';
import { digestOf, digestText, USUAL_PERIOD } from '../../overview/digest.ts';
import { plainText } from '../../text/terminal-text.ts';
import { shortDuration } from '../../text/time.ts';
import { timeAgo } from '../arguments.ts';
import { chooseInstances } from '../choose-instance.ts';
import { type Define, examples, printJson } from '../command.ts';
import { readStatus } from './status.ts';

export const define: Define = (command, context) => {
  command
    .argument('[instance]', 'all of them if left out')
    .option('--since <time>', 'the time whose cost is added up, such as 90m or 2d (default: 12h)', timeAgo)
    .option('--json', 'print the digest as JSON')
    .addHelpText('after', examples('ccloop digest', "ccloop digest --since 3d --json | jq '.needsYou[].line'"))
    .action(async (name: string | undefined, options: { since?: number; json?: boolean }) => {
      const now = Date.now();
      const { since = now - USUAL_PERIOD, json } = options;
      const status = await readStatus(context, name);
      const digest = digestOf(status, recentRuns(chooseInstances(context, name), since, context.warn), since);
      if (json) return printJson(context, digest);
      const [oldest] = status.instances.flatMap(({ asOf }) => asOf ?? []).sort();
      if (oldest)
        context.print(
          `No supervisor runs, so this is as of the last tick, ${shortDuration(now - Date.parse(oldest))} ago.\n`,
        );
      context.print(plainText(digestText(digest, now)));
    });
};
