import type { InstanceEntry } from '../../config/registry.ts';
import { recentRuns } from '../../instances/status/last-known.ts';
import type { RunRow } from '../../overview/rows.ts';
import { countOf, type RunTotals, type Total, totalsOf } from '../../overview/run-totals.ts';
import { newestRuns, RunRows } from '../../runs/run-rows.ts';
import { RunStore } from '../../runs/run-store.ts';
import { clockTime, shortDuration } from '../../text/time.ts';
import { counted, dollars, head } from '../../text/words.ts';
import type { Spend } from '../../workflow/agent-result.ts';
import { timeAgo } from '../arguments.ts';
import { chooseInstances } from '../choose-instance.ts';
import { type Define, examples, printJson } from '../command.ts';
import { formatTable } from '../table.ts';
import { wholeNumber } from '../whole-number.ts';

interface Options {
  limit?: number;
  since?: number;
  json?: boolean;
}

const SHOWN = 20;
const DAYS_SHOWN = 14;

export const define: Define = (command, context) => {
  command
    .argument('[instance]', 'all of them if left out')
    .option('-n, --limit <count>', `how many runs to list (default: ${SHOWN}; all with --json)`, wholeNumber(1_000_000))
    .option('--since <time>', 'only the runs of the last 90m, 12h or 2d', timeAgo)
    .option('--json', 'print the runs and totals as JSON')
    .addHelpText('after', examples('ccloop runs --since 12h', "ccloop runs api --json | jq '.totals.byDay'"))
    .action(async (name: string | undefined, { limit, since, json }: Options) => {
      const entries = chooseInstances(context, name);
      const { runs, totals } = await read(entries, limit ?? (json ? undefined : SHOWN), since, context.warn);
      if (json) return printJson(context, { runs, totals });
      if (countOf(totals) === 0 && since !== undefined) return context.print('No runs in that time.');
      if (countOf(totals) === 0) return context.print('No runs yet. Label an issue ai-todo, or run `ccloop add`.');

      const earlier = countOf(totals) - runs.length;
      const sections = [
        runTable(runs) + (earlier > 0 ? `\nand ${counted(earlier, 'earlier run')}, which --limit shows` : ''),
        totalTable('INSTANCE', totals.byInstance),
        totalTable('ACCOUNT', totals.byAccount),
        totalTable('DAY', totals.byDay.slice(0, DAYS_SHOWN)),
      ];
      context.print(sections.join('\n\n'));
    });
};

/** The totals are of all the runs in that time, whatever the limit. */
async function read(
  entries: InstanceEntry[],
  limit: number | undefined,
  since: number | undefined,
  warn: (problem: string) => void,
): Promise<{ runs: RunRow[]; totals: RunTotals }> {
  if (since !== undefined || limit === undefined) {
    const runs = recentRuns(entries, since ?? 0, warn);
    return { runs: runs.slice(0, limit), totals: totalsOf(runs) };
  }
  const instances = entries.map(({ name, stateDir }) => new RunRows(name, new RunStore(stateDir, warn)));
  const runs = await newestRuns(instances, { limit });
  return { runs, totals: totalsOf([], ...instances.map((rows) => rows.totals())) };
}

const SPEND_COLUMNS = ['TURNS', 'TOKENS IN/OUT', 'COST'];

function spendCells({ turns, inputTokens, outputTokens, costUsd, estimatedUsd }: Spend): string[] {
  return [String(turns), `${inputTokens}/${outputTokens}`, dollars(costUsd, estimatedUsd)];
}

function runTable(runs: RunRow[]): string {
  const now = Date.now();
  const rows = runs.map((run) => [
    clockTime(Date.parse(run.startedAt), now),
    `${run.instance} ${run.ref}`,
    `${run.result ?? run.outcome}${run.role === 'author' ? '' : ` (${run.role})`}`,
    shortDuration((run.endedAt ? Date.parse(run.endedAt) : now) - Date.parse(run.startedAt)),
    ...spendCells(run),
    run.id,
    head(run.title, 40),
  ]);
  return formatTable([['STARTED', 'ISSUE', 'OUTCOME', 'TIME', ...SPEND_COLUMNS, 'RUN', 'TITLE'], ...rows]);
}

function totalTable(heading: string, totals: Total[]): string {
  const rows = totals.map((total) => [total.name, String(total.runs), ...spendCells(total)]);
  return formatTable([[heading, 'RUNS', ...SPEND_COLUMNS], ...rows]);
}
