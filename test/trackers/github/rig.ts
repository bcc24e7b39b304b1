import { simulated } from '../../support/github/simulated.ts';
import { scratch } from '../../support/scratch.ts';
import { workerOn } from './worker.ts';

export * from './worker.ts';

/** A simulator, a repository and a worker. `worker(name)` again is that worker in a new process. */
export async function rig({ lagMs = 150, github: options = {} } = {}) {
  const github = await simulated(options);
  const repo = github.repo('acme/app');
  const dir = scratch();
  const worker = (name = 'worker-a', more = {}) => workerOn(github, dir, name, { lagMs, ...more });
  const queue = (more = {}) => repo.open({ labels: ['ai-todo'], ...more });
  return { github, repo, dir, worker, queue, tracker: worker() };
}
