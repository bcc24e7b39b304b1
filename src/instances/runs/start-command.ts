import { spawnRunner } from '../../runner/runner.ts';
import { commandEnv, type Site } from '../site.ts';

/** Starts a setup or test command in a task's folder, under a runner that records it in `dir`. */
export async function startCommand(
  site: Site,
  dir: string,
  command: string,
  cwd: string,
  timeoutMs: number,
): Promise<void> {
  const program = { argv: ['/bin/sh', '-c', command], cwd, env: commandEnv(site) };
  const confined = site.sandbox.confine(program, { ...site.workspace.accessTo(cwd), online: true });
  (await spawnRunner(dir, { ...confined, limits: { timeoutMs } })).start();
}
