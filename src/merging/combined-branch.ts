import type { InstanceContext } from '../instances/context.ts';
import { combinedBranch } from '../workflow/stack.ts';
import type { PullRequest } from '../workflow/task.ts';
import { local } from '../workspace/git.ts';
import { deleteRemoteBranch } from '../workspace/push.ts';

/**
 * Deletes the branch that combined a task's parents, once the task is merged into another. Any sooner would close its pull
 * request. A branch to which someone has added stays.
 */
export async function deleteCombinedBranch(
  { workspace, log }: InstanceContext,
  task: string,
  readPull: () => Promise<PullRequest | undefined>,
): Promise<void> {
  const branch = combinedBranch(task);
  const mirror = await workspace.mirror();
  const made = await mirror.git.commitOf(local(branch));
  const pull = made ? await readPull() : undefined;
  if (!made || pull?.state !== 'merged' || pull.base === branch) return;
  const result = await deleteRemoteBranch(mirror.clone, branch, made);
  await mirror.git.run(['update-ref', '-d', local(branch), made]);
  log('info', result.pushed ? `deleted ${branch}` : `${branch} is left as it is: ${result.refusal}`, { task });
}
