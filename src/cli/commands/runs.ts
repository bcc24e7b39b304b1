import { recentRuns } from '../../instances/status/last-known.ts';
import { clockTime, dayOf, shortDuration } from '../../text/time.ts';
import { counted, dollars, head } from '../../text/words.ts';
import { NO_SPEND, type Spend, totalSpend } from '../../workflow/agent-result.ts';
import type { RunRow } from '../../workflow/overview.ts';
import { timeAgo } from '../arguments.ts';
import { chooseInstances } from '../choose-instance.ts';
import { type Define, examples, printJson } from '../command.ts';
import { formatTable } from '../table.ts';
import { wholeNumber } from '../whole-number.ts';

type Total = Spend & { name: string; runs: number };

const SHOWN = 20;
const DAYS_SHOWN = 14;

export const define: Define = (command, context) => {
  command
    .argument('[instance]', 'all of them if left out')
    .option('-n, --limit <count>', `how many runs to list (default: ${SHOWN}; all with --json)`, wholeNumber(1_000_000))
    .option('--since <time>', 'only the runs of the last 90m, 12h or 2d', timeAgo)
    .option('--json', 'print the runs and totals as JSON')
    .addHelpText('after', examples('ccloop runs --since 12h', "ccloop runs api --json | jq '.totals.byDay'"))
    .action((name: string | undefined, { limit, since, json }: { limit?: number; since?: number; json?: boolean }) => {
      const runs = recentRuns(chooseInstances(context, name), since ?? 0, context.warn);
      const totals = {
        byInstance: totalsBy(runs, (run) => run.instance),
        byAccount: totalsBy(runs, (run) => run.account ?? 'none'),
        byDay: totalsBy(runs, (run) => dayOf(Date.parse(run.startedAt))),
      };
      if (json) return printJson(context, { runs: runs.slice(0, limit), totals });
      if (runs.length === 0 && since !== undefined) return context.print('No runs in that time.');
      if (runs.length === 0) return context.print('No runs yet. Label an issue ai-todo, or run `ccloop add`.');

      const shown = runs.slice(0, limit ?? SHOWN);
      const earlier = runs.length - shown.length;
      const sections = [
        runTable(shown) + (earlier > 0 ? `\nand ${counted(earlier, 'earlier run')}, which --limit shows` : ''),
        totalTable('INSTANCE', totals.byInstance),
        totalTable('ACCOUNT', totals.byAccount),
        totalTable('DAY', totals.byDay.slice(0, DAYS_SHOWN)),
      ];
      context.print(sections.join('\n\n'));
    });
};

function totalsBy(runs: RunRow[], nameOf: (run: RunRow) => string): Total[] {
  const totals = new Map<string, Total>();
  for (const run of runs) {
    const name = nameOf(run);
    const total = totals.get(name) ?? { runs: 0, ...NO_SPEND };
    totals.set(name, { name, runs: total.runs + 1, ...totalSpend([total, run]) });
  }
  return [...totals.values()];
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
