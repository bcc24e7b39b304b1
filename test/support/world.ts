/**
 * Everything that a scenario through the built CLI needs, in one throw-away folder. Needs no test runner; `scenario()`
 * in ./scenario.ts starts one that is cleaned up with the test.
 *
 *   const world = await scenario();
 *   const app = world.instance({ script: [{ steps: [{ commit: 'a.txt' }] }], settings: { MAX_ATTEMPTS: 2 } });
 *   const issue = app.repo.open({ title: 'Fix the login', labels: ['ai-todo'] });
 *   await app.tick();                               throws, with the output, unless it exits 0
 *   await world.ccloop('status', '--json');         {exitCode, stdout, stderr, output, json}; never throws
 *   const supervisor = await world.supervise();     {pid, output, exited, kill(signal)}, once its socket answers
 *   await expect.poll(() => issue.state).toBe('ai-review');
 *
 * `world.github` is the simulator (github/simulator.ts), and `app.agent` the scripted agent (scripted-agent.ts).
 * `world.machine('b')` is another HOME on the same GitHub, with the same methods; machine.ts lists them and their options.
 */
import { mkdtempSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startGitHub } from './github/simulator.ts';
import { Machine } from './machine.ts';
import { endStragglers, TAG } from './stragglers.ts';

/** Options: `github` for the simulator, and `env` for the first machine. */
export async function startWorld({ github = {}, env = {} } = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'ccloop-')));
  return new World(root, await startGitHub({ dir: join(root, 'github'), ...github }), env);
}

/** The world is its own first machine, `a`. */
class World extends Machine {
  constructor(root, github, env) {
    super({ root, github, name: 'a', env: { [TAG]: root, ...env } });
    this.root = root;
  }

  /** Its instances work as `worker-NAME`, with clones, an agent and account locks of their own. */
  machine(name, { env = {} } = {}) {
    return new Machine({ root: this.root, github: this.github, name, env: { [TAG]: this.root, ...env } });
  }

  async close() {
    await endStragglers(this.root);
    await this.github.close();
    // A runner may still be writing its agent's exit, and `rmSync` does not look into a folder a second time.
    await rm(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
