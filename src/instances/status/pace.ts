import { accountKey, needsLease } from '../../config/agent-config.ts';
import { perTask } from '../../forecast/per-task.ts';
import type { Pace } from '../../overview/rows.ts';
import type { RunStore } from '../../runs/run-store.ts';
import type { InstanceContext } from '../context.ts';

const MOST_RUNS = 40;

/** Tells a forecast how an instance works. It reads the latest runs again only when one has begun or ended. */
export class PaceReader {
  #known?: { revision: number; perTask: Pace['perTask'] };

  read({ settings, runs, host }: InstanceContext): Pace {
    const { AGENT_KIND, WORK_HOURS } = settings;
    return {
      perTask: this.#perTask(runs),
      accounts: settings.CLAUDE_ACCOUNT.map((account) => accountKey(AGENT_KIND, account)),
      leased: needsLease(AGENT_KIND, settings),
      model: settings.AGENT_MODEL,
      maxParallel: settings.MAX_PARALLEL,
      maxRuns: host.config().maxRuns,
      maxOpenReviews: settings.MAX_OPEN_REVIEWS,
      dailyBudgetUsd: settings.DAILY_BUDGET_USD,
      workHours: WORK_HOURS,
      morning: settings.DIGEST_AT,
    };
  }

  #perTask(runs: RunStore): Pace['perTask'] {
    if (this.#known?.revision !== runs.revision) {
      const latest: string[] = [];
      for (const id of runs.ids()) if (latest.push(id) === MOST_RUNS) break;
      this.#known = { revision: runs.revision, perTask: perTask(latest.flatMap((id) => runs.read(id) ?? [])) };
    }
    return this.#known.perTask;
  }
}
