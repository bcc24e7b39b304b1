// With no remote, merging is moving the base branch of the user's own clone.
import { Refusal } from '../text/errors.ts';
import { mergeTrees, treeOf } from './combine.ts';
import { local, quotable } from './git.ts';
import type { Mirror } from './mirror.ts';
import { copyToClone } from './push.ts';

/** A squash by hand is looked for among this many of the base's commits. */
const MOST_COMPARED = 200;

/** Moves the branch from `from` to `commit`, which merges `head`. Where it is checked out, its files follow. */
export async function advanceBase(
  mirror: Mirror,
  base: string,
  move: { from: string; commit: string; head: string },
): Promise<void> {
  const { git } = mirror.clone;
  const { from, commit, head } = move;
  await copyToClone(mirror, commit);
  // First, so that after a crash a squashed branch is still known to be merged.
  await mirror.set(mergedRef(head), commit);
  const { checkedOutIn } = (await git.refs(local(base))).get(local(base)) ?? {};
  if (!checkedOutIn) return void (await git.run(['update-ref', '-m', 'merged by ccloop', local(base), commit, from]));

  const options = ['--quiet', '--ff-only', '--no-autostash', '--no-overwrite-ignore', '--no-verify-signatures'];
  const { ok, stderr } = await git.at(checkedOutIn).attempt(['merge', ...options, commit]);
  if (!ok) throw new Refusal(`${base} is checked out in ${checkedOutIn}, where git refused: ${quotable(stderr)}`);
}

/** The commit of the base that has the branch's work, whoever merged it and however. */
export async function mergedAs(mirror: Mirror, head: string, tip: string): Promise<string | undefined> {
  const { git } = mirror;
  if (await git.isAncestor(head, tip)) return head;
  const recorded = await git.commitOf(mergedRef(head));
  if (recorded && (await git.isAncestor(recorded, tip))) return recorded;
  const merged = await mergeTrees(mirror, head, tip);
  const found =
    'tree' in merged ? merged.tree === (await treeOf(mirror, tip)) && tip : await samePatch(mirror, head, tip);
  if (found) await mirror.set(mergedRef(head), found);
  return found || undefined;
}

async function samePatch({ git }: Mirror, head: string, tip: string): Promise<string | undefined> {
  const plain = ['--no-color', '--no-ext-diff', '--no-textconv'];
  const idsOf = async (args: string[]) => git.line(['patch-id', '--stable'], { input: await git.run(args) });
  const [wanted] = (await idsOf(['diff', ...plain, `${tip}...${head}`, '--'])).split(' ');
  const listed = await idsOf([
    'log',
    '-p',
    ...plain,
    '--format=commit %H',
    `-${MOST_COMPARED}`,
    `${head}..${tip}`,
    '--',
  ]);
  return listed
    .split('\n')
    .map((line) => line.split(' '))
    .find(([id]) => wanted && id === wanted)?.[1];
}

function mergedRef(head: string): string {
  return `refs/ccloop/merged/${head}`;
}
