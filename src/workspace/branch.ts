import type { Bench } from './bench.ts';
import { isSameFolder } from './contents.ts';
import type { Backup } from './manifest.ts';
import type { Opened } from './notes.ts';
import { local, standInFor } from './repository.ts';
import type { Status } from './status.ts';

interface CheckedOut extends Opened {
  commit: string;
  /** Unpushed commits that could not be put on top of the remote's. */
  backup?: Backup;
}

/** Checks out a task's branch: a new one at the base, or an old one at its remote head plus what was never pushed. */
export async function checkOutBranch(
  bench: Bench,
  base: string,
  wanted: string | undefined,
  recut = false,
): Promise<CheckedOut> {
  const { repo, git } = bench;
  const names = wanted ? [local(wanted), local(standInFor(wanted)), repo.published(wanted)] : [];
  const refs = await repo.refs(repo.published(base), local(base), ...names);
  const start = await repo.startOf(base, refs);
  const known = [start, refs.get(local(base))?.commit ?? start];
  if (!wanted) {
    await bench.checkout('--detach', start);
    return { commit: start, known };
  }

  const [own, standIn, published] = names.map((name) => refs.get(name));
  const lent = own?.checkedOutIn !== undefined && !isSameFolder(own.checkedOutIn, git.dir);
  const branch = lent ? standInFor(wanted) : wanted;
  const tip = (standIn ?? (lent ? (published ?? own) : (own ?? published)))?.commit ?? start;
  const isEmpty = recut && tip !== start && !(repo.remote && published) && (await git.isAncestor(tip, start));
  const first = isEmpty ? start : tip;
  if (!lent && own && standIn && !(await git.isAncestor(own.commit, standIn.commit))) {
    // The user has committed on the branch meanwhile. Those commits go on top of the stand-in's.
    await bench.checkout(branch);
    await replay(bench, standIn.commit, standIn.commit);
  } else {
    await bench.checkout('--no-track', '-B', branch, first);
  }
  let commit = !lent && standIn ? await git.line(['rev-parse', 'HEAD']) : first;
  if (!lent && standIn) {
    await git.run(['update-ref', '-d', local(standInFor(wanted))]);
    await bench.rescue(standIn.commit);
  }

  let backup: Backup | undefined;
  if (repo.remote && published && published.commit !== commit) {
    backup = await catchUp(bench, repo.published(wanted), published.commit, commit);
    commit = await git.line(['rev-parse', 'HEAD']);
  }
  return { branch, commit, known: [...known, commit], backup };
}

async function catchUp(bench: Bench, ref: string, remoteHead: string, head: string): Promise<Backup | undefined> {
  const { git } = bench;
  // The reflog tells commits that were never pushed from those that were pushed and have since been rewritten.
  const forkPoint = (await git.attempt(['merge-base', '--fork-point', ref, head])).stdout.trim();
  if (forkPoint === remoteHead) return undefined;
  if (await replay(bench, remoteHead, forkPoint || remoteHead)) return undefined;
  const base = forkPoint || (await git.line(['merge-base', remoteHead, head]));
  const backup = await bench.sweep(bench.reason('unpushed commits that conflict with the remote branch'), { base });
  await git.run(['reset', '--quiet', '--keep', remoteHead]);
  return backup;
}

/** Moves the branch's commits after `from` onto another commit, or changes nothing. */
async function replay(bench: Bench, onto: string, from: string): Promise<boolean> {
  const { ok } = await bench.git.attempt([...REBASE, '--onto', onto, from], await bench.signed());
  if (!ok && bench.unfinished()) await bench.git.run(['rebase', '--abort']);
  return ok;
}

/** Whatever the user's settings: it stashes nothing and moves no other branch. */
export const REBASE = ['-c', 'rebase.updateRefs=false', 'rebase', '--quiet', '--no-autostash', '--no-autosquash'];

/** Whether HEAD has commits that are neither on the task's branch nor older than the run. */
export async function hasStrayCommits({ git }: Bench, { branch, known }: Opened, head: string): Promise<boolean> {
  if (known.includes(head)) return false;
  const elsewhere = [...known, ...(branch ? [local(branch)] : []), '--remotes=*/HEAD'];
  return (await git.line(['rev-list', '--ignore-missing', '-1', head, '--not', ...elsewhere, '--'])) !== '';
}

/** Returns to the task's branch, and brings along what the agent committed away from it. */
export async function returnToBranch(
  bench: Bench,
  opened: Opened,
  { head, branch: current }: Pick<Status, 'head' | 'branch'>,
) {
  const { git, repo } = bench;
  const { branch } = opened;
  if (!branch || current === branch) return;
  const tip = (await repo.refs(local(branch))).get(local(branch));
  const stray = await hasStrayCommits(bench, opened, head);
  if (tip?.checkedOutIn) return stray ? bench.rescue(head) : undefined;
  if (!tip || (stray && (await git.isAncestor(tip.commit, head)))) {
    await bench.checkout('--no-track', '-B', branch, head);
    return;
  }
  await bench.checkout(branch);
  if (!stray || (await git.attempt([...MERGE, head], await bench.signed())).ok) return;
  await bench.rescue(head);
  if (bench.unfinished()) await git.run(['merge', '--abort']);
}

export const MERGE = ['merge', '--quiet', '--ff', '--commit', '--no-edit', '--no-autostash', '--no-verify-signatures'];
