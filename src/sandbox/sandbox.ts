import type { Environment } from '../processes/spawn.ts';
import type { Access, Confined, Program } from './access.ts';

export interface SandboxOptions {
  isOn: boolean;
  read: readonly string[];
  write: readonly string[];
  ports: readonly number[];
  network: 'proxy' | 'host';
  hosts: readonly string[];
  stateDir: string;
  workdir: string;
  env: Environment;
}

export class Sandbox {
  readonly options: SandboxOptions;

  constructor(options: SandboxOptions) {
    this.options = options;
  }

  /** Every process that runs an agent's or a repository's code is started as this says. */
  confine(program: Program, _access: Access): Confined {
    return { ...program, wrapper: [] };
  }
}
