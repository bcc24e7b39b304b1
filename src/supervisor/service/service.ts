import { createHash } from 'node:crypto';
import { delimiter, isAbsolute } from 'node:path';
import { programPath } from '../../processes/programs.ts';
import { type Environment, runProgram } from '../../processes/spawn.ts';
import { homeOf } from '../../storage/home.ts';
import { MINUTE } from '../../text/time.ts';
import { carriedVariables } from './variables.ts';

/** How to start this home's supervisor from nothing. It holds no secret: a unit file is readable by others. */
export interface Service {
  name: string;
  home: string;
  /** Node, and ccloop's program. */
  argv: [string, string];
  variables: Record<string, string>;
}

export interface ServiceManager {
  name: 'systemd' | 'launchd';
  file(service: Service, env: Environment): string;
  render(service: Service): string;
  /** The variables and the command of an installed file. */
  readBack(text: string): { variables: Record<string, string>; argv: string[] };
  /** What it hands to every service, besides the variables in the service's file. */
  inherited(env: Environment): Promise<Environment>;
  answers(env: Environment): Promise<boolean>;
  isRunning(service: Service, env: Environment): Promise<boolean>;
  /** Starts it now and at each login. With `changed`, one that runs is restarted from the new file. */
  start(service: Service, env: Environment, changed: boolean): Promise<void>;
  stop(service: Service, env: Environment): Promise<void>;
  /** Whether it outlives the user's last session, where there is such a setting to read. */
  lingers(env: Environment): Promise<boolean | undefined>;
}

export function serviceOf(env: Environment): Service {
  const home = homeOf(env);
  const isDefaultHome = home === homeOf({ HOME: env.HOME });
  const folders = new Set((env.PATH ?? '/usr/bin:/bin').split(delimiter).filter((folder) => isAbsolute(folder)));
  const variables = { CCLOOP_HOME: home, PATH: [...folders].join(delimiter), ...carriedVariables(env) };
  const service: Service = {
    name: isDefaultHome ? 'ccloop' : `ccloop-${createHash('sha256').update(home).digest('hex').slice(0, 8)}`,
    home,
    argv: [process.execPath, programPath('ccloop')],
    variables,
  };
  const broken = [...service.argv, ...Object.values(variables)].find((value) => /\p{Cc}/u.test(value));
  if (broken) throw new Error(`A service cannot hold ${JSON.stringify(broken)}: it has a control character.`);
  return service;
}

export function ask(program: string, args: string[], env: Environment): ReturnType<typeof runProgram> {
  return runProgram(program, args, { env, timeoutMs: MINUTE });
}

export async function tell(program: string, args: string[], env: Environment): Promise<void> {
  const { ok, stderr } = await ask(program, args, env);
  if (!ok) throw new Error(`${program} ${args.join(' ')} failed: ${stderr.trim()}`);
}
