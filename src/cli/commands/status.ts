import manifest from '../../../package.json' with { type: 'json' };
import { forecast } from '../../forecast/forecast.ts';
import { openLink } from '../../supervisor/link.ts';
import type { Snapshot } from '../../supervisor/protocol.ts';
import { type Context, type Define, examples, printJson } from '../command.ts';
import { type Status, statusText } from '../status-text.ts';

export const define: Define = (command, context) => {
  command
    .argument('[instance]', 'all of them if left out')
    .option('--json', 'print the rows as JSON')
    .addHelpText('after', examples('ccloop status', "ccloop status api --json | jq '.tasks[].reason'"))
    .action((name: string | undefined, { json }: { json?: boolean }) => printStatus(context, name, json));
};

export async function printStatus(context: Context, name?: string, json = false): Promise<void> {
  const status = await readStatus(context, name);
  if (json) printJson(context, status);
  else context.print(statusText(status, Date.now()));
}

export async function readStatus(context: Context, name?: string): Promise<Status> {
  const snapshot = await liveSnapshot(context);
  // Made before the rows are narrowed, since other instances' tasks are in the same queue.
  const live = snapshot && withForecast(snapshot);
  // The usual case loads nothing more, and works while config.json is broken.
  if (live && name === undefined && !context.env.CCLOOP_STATE_DIR && !context.env.AI_DISPATCHER_STATE_DIR) return live;

  const entries = (await import('../choose-instance.ts')).chooseInstances(context, name);
  const narrowed = live && (await import('../narrow-status.ts')).narrowStatus(live, entries, context.env);
  if (narrowed?.instances.length) return narrowed;
  const { lastKnownStatus } = await import('../../instances/status/last-known.ts');
  return withForecast({ ...(await lastKnownStatus(entries, context.env)), supervisor: live?.supervisor ?? null });
}

function withForecast(rows: Omit<Status, 'forecast'>): Status {
  return { ...rows, forecast: forecast(rows, Date.now()) };
}

/** Loading the schemas would slow this command noticeably, so only another version's snapshot is checked. */
async function liveSnapshot({ env }: Context): Promise<Snapshot | undefined> {
  const link = await openLink(env);
  if (!link) return undefined;
  const reply = (await link.request('snapshot', {}).finally(() => link.close())) as Partial<Snapshot> | null;
  if (reply?.supervisor?.version === manifest.version) return reply as Snapshot;
  return (await import('../../supervisor/client.ts')).checked('snapshot', reply);
}
