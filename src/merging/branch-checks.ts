// What git last said of the branches in review. It is asked again at once when one of them changes, and otherwise ever less often.
import { join } from 'node:path';
import * as z from 'zod';
import type { InstanceContext } from '../instances/context.ts';
import { cacheDir } from '../storage/state-dir.ts';
import { readStoredOr, writeStored } from '../storage/stored.ts';
import { messageOf } from '../text/errors.ts';
import { fingerprint } from '../text/fingerprint.ts';
import { nextPollAt } from '../text/time.ts';
import { BranchCheck } from '../workflow/branch-check.ts';
import { hasCommits } from '../workflow/readiness.ts';
import type { Situation } from '../workflow/step.ts';
import { checkBranch } from './check-branch.ts';
import { type Base, fetchBase } from './foundation.ts';

const Stored = z.object({
  base: z.object({ branch: z.string(), commit: z.string() }).optional(),
  /** `basis` stands for what the tracker said of the task, and `commits` for the branches that the check rests on. */
  checks: z.record(z.string(), z.object({ basis: z.string(), commits: z.string(), check: BranchCheck })),
  wanted: z.string(),
  askedAt: z.number(),
  changedAt: z.number(),
});
type Stored = z.infer<typeof Stored>;

const NONE: Stored = { checks: {}, wanted: '', askedAt: 0, changedAt: 0 };

export class BranchChecks {
  readonly #path: string;
  #loaded?: Stored;

  constructor(stateDir: string) {
    this.#path = join(cacheDir(stateDir), 'branches.json');
  }

  /** The base branch as it was last fetched. */
  get base(): Base | undefined {
    return this.#stored.base;
  }

  of(situation: Situation): BranchCheck | undefined {
    const known = isChecked(situation) ? this.#stored.checks[situation.task.id] : undefined;
    return known && known.basis === basisOf(situation) ? known.check : undefined;
  }

  /** Makes the next refresh ask git, for a change that the tracker does not show. */
  expire(): void {
    this.#loaded = { ...this.#stored, wanted: '' };
  }

  /** With nothing due, it starts no process. */
  async refresh(context: InstanceContext, situations: Situation[]): Promise<void> {
    const isDue = wantedBy(context, situations) !== this.#stored.wanted || Date.now() >= nextPollAt(this.#stored);
    if (isDue && situations.some(isChecked)) await this.refreshNow(context, situations);
  }

  async refreshNow(context: InstanceContext, situations: Situation[]): Promise<Base> {
    const [before, wanted] = [this.#stored, wantedBy(context, situations)];
    // A fetch that fails is not repeated at every tick either.
    const askedAt = Date.now();
    this.#loaded = { ...before, wanted, askedAt, changedAt: wanted === before.wanted ? before.changedAt : askedAt };
    const base = await fetchBase(
      context,
      situations.filter(isChecked).map(({ history }) => history.pull?.base),
    );
    const mirror = await context.workspace.mirror();
    const tips = await mirror.git.refs('refs/heads');
    const tipOf = (branch = '') => tips.get(`refs/heads/${branch}`)?.commit;
    const checks: Stored['checks'] = {};
    for (const situation of situations.filter(isChecked)) {
      const { task, history, parents = [] } = situation;
      const branches = [
        history.pull?.branch ?? history.branch,
        history.pull?.base,
        ...parents.map(({ work }) => work?.branch),
      ];
      const [basis, commits] = [basisOf(situation), fingerprint([base, branches.map(tipOf)])];
      const known = before.checks[task.id];
      const isSame = known?.basis === basis && known.commits === commits && known.check.head !== '';
      const check = isSame
        ? known.check
        : await checkBranch(mirror, situation, base).catch((error) => failed(context, base, error));
      checks[task.id] = { basis, commits, check };
    }
    const isNews = fingerprint(checks) !== fingerprint(before.checks);
    this.#loaded = { ...this.#loaded, base, checks, ...(isNews && { changedAt: askedAt }) };
    writeStored(this.#path, this.#loaded);
    return base;
  }

  get #stored(): Stored {
    this.#loaded ??= readStoredOr(this.#path, Stored, () => {}) ?? NONE;
    return this.#loaded;
  }
}

function isChecked(situation: Situation): boolean {
  const {
    task,
    history: { pull },
  } = situation;
  return task.state === 'review' && hasCommits(situation) && (!pull || pull.state === 'open' || pull.lostBase === true);
}

function wantedBy({ settings }: InstanceContext, situations: Situation[]): string {
  return fingerprint(settings.BASE_BRANCH, situations.filter(isChecked).map(basisOf).sort());
}

function basisOf({ task, history: { pull, branch, commit, stack }, localState, parents }: Situation): string {
  return fingerprint([
    task.id,
    branch,
    commit,
    stack,
    // An update may have met a newer base than the last check did.
    localState.updateTried,
    pull?.number,
    pull?.commit,
    pull?.base,
    parents?.map(({ work }) => work),
  ]);
}

function failed({ hide }: InstanceContext, base: Base, error: unknown): BranchCheck {
  return { head: '', target: base.branch, targetKey: '', parents: [], problem: hide(messageOf(error)) };
}
