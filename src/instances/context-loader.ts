import { findPolicies } from '../config/own-policy.ts';
import { type LoadedSettings, loadSettings, type Settings } from '../config/settings.ts';
import { messageOf } from '../text/errors.ts';
import { ContextBuilder } from './build-context.ts';
import type { InstanceContext, InstanceCore } from './context.ts';

/** The settings in force. A bad edit leaves the last good ones in force, and is shown. */
export class ContextLoader {
  readonly #core: InstanceCore;
  readonly #builder: ContextBuilder;
  readonly #readOnly: boolean;
  #loading: Promise<void> | undefined;
  #stale = true;
  context: InstanceContext | undefined;
  /** Known as soon as `.env` can be read, even where no context can be built. */
  settings: Settings | undefined;
  error: string | undefined;
  warnings: string[] = [];
  fetchedAt = 0;

  constructor(core: InstanceCore, readOnly = false) {
    this.#core = core;
    this.#readOnly = readOnly;
    this.#builder = new ContextBuilder(core, readOnly);
  }

  invalidate(): void {
    this.#stale = true;
  }

  /** Throws only if the settings have never been good. */
  async current(): Promise<InstanceContext> {
    if (this.#stale || !this.context) {
      this.#loading ??= this.#load().finally(() => {
        this.#loading = undefined;
      });
    }
    await this.#loading;
    if (!this.context) throw new Error(this.error);
    return this.context;
  }

  /** A fetch may bring a new policy, so this gives the context that is in force after it. */
  async fetch(branch?: string): Promise<InstanceContext> {
    const before = await this.current();
    await before.workspace.fetch(branch);
    this.invalidate();
    const context = await this.current();
    if (context.settings.BASE_BRANCH !== before.settings.BASE_BRANCH) await context.workspace.fetch();
    this.fetchedAt = Date.now();
    return context;
  }

  close(): void {
    this.#builder.close();
  }

  async #load(): Promise<void> {
    const { stateDir, host, logFile } = this.#core;
    const known = [this.error, ...this.warnings];
    this.#stale = false;
    try {
      const machine = loadSettings(stateDir, host.env);
      this.settings ??= machine.settings;
      const { settings, warnings, extraEnv } = await this.#withPolicyOrFetch(machine);
      this.context = await this.#builder.build(settings, extraEnv);
      this.settings = settings;
      this.warnings = warnings;
      this.error = undefined;
    } catch (error) {
      this.error = messageOf(error);
    }
    if (this.#readOnly) return;
    for (const text of this.warnings) if (!known.includes(text)) logFile.write({ kind: 'warn', text });
    if (this.context && this.error && !known.includes(this.error)) {
      this.context.log('error', `${this.error} The last good settings stay in force.`);
    }
  }

  async #withPolicyOrFetch(machine: LoadedSettings): Promise<LoadedSettings> {
    try {
      return await this.#withPolicy(machine);
    } catch (error) {
      if (this.context || this.#readOnly) throw error;
      // With no good settings nothing else fetches, and a policy that was fixed on the remote would never arrive.
      await this.#builder
        .workspaceFor(machine.settings, machine.extraEnv)
        .fetch()
        .catch(() => {});
      return this.#withPolicy(machine);
    }
  }

  async #withPolicy({ settings, extraEnv }: LoadedSettings): Promise<LoadedSettings> {
    const { stateDir, host } = this.#core;
    const where = { workdir: settings.WORKDIR, stateDir, readOnly: this.#readOnly };
    const { policy, displaced } = await findPolicies(this.#builder.workspaceFor(settings, extraEnv), where);
    return loadSettings(stateDir, host.env, policy, displaced);
  }
}
