import { findPolicy, type Policy } from '../config/policy.ts';
import { type LoadedSettings, loadSettings, type Settings } from '../config/settings.ts';
import { messageOf } from '../text/errors.ts';
import { SiteBuilder } from './build-context.ts';
import type { Ground, Site } from './context.ts';

/** The settings in force. A bad edit leaves the last good ones in force, and is shown. */
export class Configuration {
  readonly #ground: Ground;
  readonly #builder: SiteBuilder;
  readonly #readOnly: boolean;
  #loading: Promise<void> | undefined;
  #stale = true;
  site: Site | undefined;
  /** Known as soon as `.env` can be read, even where no site can be built. */
  settings: Settings | undefined;
  error: string | undefined;
  warnings: string[] = [];

  constructor(ground: Ground, readOnly = false) {
    this.#ground = ground;
    this.#readOnly = readOnly;
    this.#builder = new SiteBuilder(ground, readOnly);
  }

  invalidate(): void {
    this.#stale = true;
  }

  /** Throws only if the settings have never been good. */
  async current(): Promise<Site> {
    if (this.#stale || !this.site) {
      this.#loading ??= this.#load().finally(() => {
        this.#loading = undefined;
      });
    }
    await this.#loading;
    if (!this.site) throw new Error(this.error);
    return this.site;
  }

  close(): void {
    this.#builder.close();
  }

  async #load(): Promise<void> {
    const { stateDir, host, logFile } = this.#ground;
    const known = [this.error, ...this.warnings];
    this.#stale = false;
    try {
      const machine = loadSettings(stateDir, host.env);
      this.settings ??= machine.settings;
      const { settings, warnings, extraEnv } = await this.#withPolicy(machine);
      this.site = await this.#builder.build(settings, extraEnv);
      this.settings = settings;
      this.warnings = warnings;
      this.error = undefined;
    } catch (error) {
      this.error = messageOf(error);
    }
    if (this.#readOnly) return;
    for (const text of this.warnings) if (!known.includes(text)) logFile.write({ kind: 'warn', text });
    if (this.site && this.error && !known.includes(this.error)) {
      this.site.log('error', `${this.error} The last good settings stay in force.`);
    }
  }

  async #withPolicy(machine: LoadedSettings): Promise<LoadedSettings> {
    const { stateDir, host } = this.#ground;
    const policy = await this.#policy(machine);
    try {
      return loadSettings(stateDir, host.env, policy);
    } catch (error) {
      if (this.site || this.#readOnly) throw error;
      // With no good settings nothing else fetches, and a policy that was mended on the remote would never arrive.
      await this.#builder
        .workspaceFor(machine.settings, machine.extraEnv)
        .fetch()
        .catch(() => {});
      return loadSettings(stateDir, host.env, await this.#policy(machine));
    }
  }

  #policy({ settings, extraEnv }: LoadedSettings): Promise<Policy | undefined> {
    return findPolicy(this.#builder.workspaceFor(settings, extraEnv), settings.WORKDIR);
  }
}
