import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ensureTools, toolPath } from '../scripts/tools.mjs';
import { runNode } from './meters.ts';

export const PM2 = toolPath('pm2', 'bin', 'pm2');

/** The peer. Its daemon belongs to the world, which ends it by its pid. */
export async function startPm2(world) {
  ensureTools({ pm2: '7.0.4' });
  // The last two keep it from asking its makers' server for a newer version.
  const quiet = { PM2_HOME: join(world.root, 'pm2'), PM2_DISCRETE_MODE: 'true', PM2_DISABLE_VERSION_CHECK: 'true' };
  const env = { ...world.env, ...quiet };
  const run = (...args) => runNode([PM2, ...args], env);
  await run('ping');
  return { env, run, pid: Number(readFileSync(join(env.PM2_HOME, 'pm2.pid'), 'utf8')) };
}
