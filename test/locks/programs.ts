import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { build } from 'esbuild';

/** Bundles a program that stands beside this file into `dir`, so that plain Node can run it. */
export async function bundle(name, dir) {
  const outfile = join(dir, `${name}.mjs`);
  // programPath() resolves from its own file, so the bundle is told where that was.
  const origin = JSON.stringify(new URL('../../src/processes/programs.ts', import.meta.url).href);
  await build({
    entryPoints: [join(import.meta.dirname, `${name}.ts`)],
    outfile,
    bundle: true,
    format: 'esm',
    platform: 'node',
    define: { 'import.meta.url': origin },
    banner: {
      js: `import { createRequire as from } from 'node:module'; const require = from(${origin}), __filename = '';`,
    },
  });
  return outfile;
}

export function start(file, args, env = {}) {
  const child = spawn(file, args, {
    env: { PATH: process.env.PATH, ...env },
    detached: true,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  return {
    child,
    exited,
    said: async () => String((await once(child.stdout, 'data'))[0]).trim(),
    kill() {
      child.kill('SIGKILL');
      return exited;
    },
  };
}
