import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Sandbox } from '../../src/sandbox/sandbox.ts';
import { builtEnv, put, scratch } from '../support/scratch.ts';

/** A made-up home with a clone, a state dir and one task. Paths in options and variables may start with `~`. */
export function rig({ files = {}, path = [], variables = {}, read = [], write = [], ...options } = {}) {
  const home = join(scratch(), 'home');
  const at = (name) => name.replace(/^~/, home);
  const env = builtEnv(home, Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, at(value)])));
  env.PATH = [...path.map(at), env.PATH].join(':');
  const [stateDir, workdir] = [at('~/.ccloop/app'), at('~/work/app')];
  const [cwd, privateDir] = [join(stateDir, 'task'), join(stateDir, 'private')];
  for (const folder of [cwd, workdir]) mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(files)) put(at(name), text.replaceAll('HOME/', `${home}/`));

  const sandbox = new Sandbox({
    ...{ isOn: true, ports: [], network: 'proxy', hosts: [], hidden: () => [at('~/.ccloop')], stateDir, workdir, env },
    ...{ read: read.map(at), write: write.map(at), ...options },
  });
  const confine = (argv, access) =>
    sandbox.confine({ argv, cwd, env }, { write: [cwd], read: [], privateDir, online: true, ...access });
  const run = (argv, access) => {
    const { wrapper, env: inside } = confine(argv, access);
    const { stdout, stderr } = spawnSync(wrapper[0], [...wrapper.slice(1), ...argv], { env: inside, encoding: 'utf8' });
    return `${stdout}${stderr}`.trim();
  };
  const sh = (script, access) => run(['/bin/sh', '-c', script], access);
  /** Those of the files that a program can read. */
  const readable = (names, access) =>
    sh(names.map((name) => `cat ${name} >/dev/null 2>&1 && echo '${name}'`).join('\n'), access)
      .split('\n')
      .filter(Boolean);
  return { home, at, env, cwd, privateDir, sandbox, confine, run, sh, readable };
}
