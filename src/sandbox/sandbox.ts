import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../processes/find-program.ts';
import type { Environment } from '../processes/spawn.ts';
import type { Access, Confined, Program } from './access.ts';
import { bubblewrapArguments } from './bubblewrap.ts';
import { hintsIn, showsTrouble } from './hints.ts';
import { open, realOf } from './links.ts';
import { networkOf } from './network.ts';
import { registrySettings } from './packages.ts';
import { preparePrivateFolders } from './private-folder.ts';
import { probeSandbox } from './probe.ts';
import type { Fault } from './remedies.ts';
import { redirect, SANDBOX_EXEC, seatbeltArguments } from './seatbelt.ts';
import type { Table } from './table.ts';
import { pathFolders } from './toolchains.ts';
import { withoutDeadEnds } from './variables.ts';
import { View } from './view.ts';

export interface SandboxOptions {
  isOn: boolean;
  read: readonly string[];
  write: readonly string[];
  ports: readonly number[];
  network: 'proxy' | 'host';
  hosts: readonly string[];
  stateDir: string;
  workdir: string;
  /** What stays hidden even inside a folder that is shown: ccloop's own folders, and the accounts' logins. */
  hidden(): readonly string[];
  env: Environment;
  platform?: NodeJS.Platform;
}

export class Sandbox {
  readonly options: SandboxOptions;
  readonly view: View;
  #hasPassedProbe = false;

  constructor(options: SandboxOptions) {
    this.options = options;
    this.view = new View(options);
  }

  get isSeatbelt(): boolean {
    return (this.options.platform ?? process.platform) === 'darwin';
  }

  /** The program that confines, if it is installed. */
  get program(): string | undefined {
    return this.isSeatbelt ? SANDBOX_EXEC : findProgram('bwrap', { PATH: pathFolders(this.options.env).join(':') });
  }

  /** Every process that runs an agent's or a repository's code is started as this says. */
  confine(program: Program, wanted: Access): Confined {
    const { options, view, isSeatbelt } = this;
    if (!options.isOn) return { ...program, wrapper: [] };

    const access = this.#completed(wanted);
    const registries = access.online ? registrySettings(view.home, options.env, program.env) : undefined;
    const table = view.tableFor(program, access, registries);
    preparePrivateFolders(table);

    const sharesNetwork = access.online === true && options.network === 'host';
    const addresses = { endpoints: access.endpoints ?? [], registries: registries?.addresses ?? [] };
    const network = access.online && !sharesNetwork ? networkOf({ ...options, ...addresses }, !isSeatbelt) : undefined;
    const args = isSeatbelt
      ? seatbeltArguments(table, { network: sharesNetwork ? 'host' : network, keychain: access.keychain })
      : bubblewrapArguments(table, program.cwd, sharesNetwork);
    // With no bubblewrap the start fails. It never goes ahead unconfined.
    const wrapper = [this.program ?? '/usr/bin/bwrap', ...args];
    return { ...program, env: this.#environment(program.env, table), wrapper, network };
  }

  /** Why nothing can be confined just now. A fault is looked for again at every call, and a pass is remembered. */
  async fault(): Promise<Fault | undefined> {
    if (!this.options.isOn || (this.#hasPassedProbe && this.program)) return undefined;
    const fault = await probeSandbox((changes) => new Sandbox({ ...this.options, ...changes }));
    this.#hasPassedProbe = !fault;
    return fault;
  }

  /** A start has failed, so the next claim waits for a new probe. */
  doubt(): void {
    this.#hasPassedProbe = false;
  }

  /** Which settings would open what a failed program seems to have lacked. */
  hints(output: string): string[] {
    const { options, view } = this;
    if (!options.isOn || !showsTrouble(output)) return [];
    const table = view.tableFor({ argv: [], cwd: '/', env: options.env }, { write: [], read: [] });
    const ports = options.network === 'proxy' ? options.ports : undefined;
    return hintsIn(output, { table, ports, isGuarded: (real) => view.isGuarded(real) });
  }

  #completed(access: Access): Access {
    // macOS has no folder that goes away with the process.
    const privateDir =
      access.privateDir ?? (this.isSeatbelt ? join(this.options.stateDir, 'cache', 'home') : undefined);
    if (privateDir) mkdirSync(privateDir, { recursive: true, mode: 0o700 });
    const keychain = access.keychain && this.isSeatbelt ? open('write', join(this.view.home, 'Library/Keychains')) : [];
    return { ...access, privateDir: privateDir && realOf(privateDir), rules: [...(access.rules ?? []), ...keychain] };
  }

  #environment(env: Environment, table: Table): Environment {
    const inside = { ...withoutDeadEnds(env, table), HOME: this.view.home };
    return this.isSeatbelt ? redirect(table, { ...inside, TMPDIR: realOf('/tmp') }) : inside;
  }
}
