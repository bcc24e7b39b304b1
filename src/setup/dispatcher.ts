// What is left on a machine that ran AI Dispatcher.
import { join } from 'node:path';
import { type KnownInstance, readInstance } from '../config/read-instance.ts';
import { expandVariables } from '../config/variables.ts';
import { type Environment, runProgram } from '../processes/spawn.ts';
import { listFolder } from '../storage/files.ts';
import { expandTilde } from '../storage/home.ts';
import { isSameFolder } from '../storage/paths.ts';
import { SECOND } from '../text/time.ts';

export const OLD_CRON_ENTRY = "AI Dispatcher's cron entry still runs this state dir, so two programs would work in it.";
export const OLD_CRON_FIX = 'Remove its line with: crontab -e';

const STATE_DIR = /\bAI_DISPATCHER_STATE_DIR=(?:"([^"]*)"|'([^']*)'|((?:\\.|\S)+))/;

export async function hasOldCronEntry(stateDir: string, env: Environment): Promise<boolean> {
  const { stdout } = await runProgram('crontab', ['-l'], { env, timeoutMs: 10 * SECOND });
  let inherited = '~/.ai-dispatcher';
  for (const line of stdout.split('\n').map((each) => each.trim())) {
    if (line.startsWith('#')) continue;
    const named = STATE_DIR.exec(line)?.slice(1).find(Boolean)?.replace(/\\(.)/g, '$1');
    if (named && line.startsWith('AI_DISPATCHER_STATE_DIR')) inherited = named;
    const folder = expandTilde(expandVariables(named ?? inherited, env), env);
    if (line.includes('ai-dispatcher.sh') && isSameFolder(folder, stateDir)) return true;
  }
  return false;
}

/** Where its own `--instance NAME` puts the state dir. */
export function oldStateDir(instance: string, env: Environment): string {
  return expandTilde(`~/.ai-dispatcher-${instance}`, env);
}

/** Its state dirs, where it puts them by default. */
export function oldWorkers(env: Environment): KnownInstance[] {
  const home = expandTilde('~', env);
  return listFolder(home)
    .filter((name) => /^\.ai-dispatcher(?:-|$)/.test(name))
    .map((name) => readInstance({ name, stateDir: join(home, name) }, env));
}
