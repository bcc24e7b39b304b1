import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { InstanceContext } from '../../instances/context.ts';
import { baseBranchOf } from '../../merging/foundation.ts';
import { watchCommand } from '../../runner/watch.ts';
import { newRunId } from '../../runs/run-store.ts';
import { explainCommand, startCommand } from '../../runs/start-command.ts';
import { cacheDir } from '../../storage/state-dir.ts';
import { SECOND } from '../../text/time.ts';

const COMMANDS = ['SETUP_COMMAND', 'TEST_COMMAND'] as const;

export interface BaseTrial {
  base: string;
  /** Of the commands that are set, up to the first that fails. */
  results: { setting: (typeof COMMANDS)[number]; passed: boolean; output: string }[];
}

/** Sets up and tests a new clone of the base, as a run would. */
export async function tryBase(context: InstanceContext): Promise<BaseTrial> {
  const { workspace, settings } = context;
  const trial: BaseTrial = { base: await baseBranchOf(context), results: [] };
  const name = `doctor-${newRunId(Date.now())}`;
  const folder = join(cacheDir(context.stateDir), name);
  try {
    const cwd = await workspace.throwAways.open(name, trial.base, undefined, { withCopies: true });
    for (const setting of COMMANDS) {
      const [line, dir] = [settings[setting], join(folder, setting)];
      if (!line) continue;
      await startCommand(context, dir, {
        line,
        cwd,
        task: '0',
        base: trial.base,
        timeoutMs: settings.RUN_TIMEOUT_SECONDS * SECOND,
      });
      const { passed, output } = explainCommand(
        context,
        dir,
        await watchCommand(dir, { stopRequested: () => undefined }),
      );
      trial.results.push({ setting, passed, output: context.hide(output) });
      if (!passed) break;
    }
    return trial;
  } finally {
    await workspace.throwAways.remove(name);
    rmSync(folder, { recursive: true, force: true });
  }
}
