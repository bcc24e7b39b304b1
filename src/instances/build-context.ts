import { keyVariables } from '../accounts/account-config.ts';
import { accountStoreOf, authorOf, reviewerOf } from '../config/agent-config.ts';
import { outboundFilterOf } from '../config/outbound-filter.ts';
import type { Settings } from '../config/settings.ts';
import { workspaceOf } from '../config/workspace.ts';
import type { Environment } from '../processes/spawn.ts';
import { RunStore } from '../runs/run-store.ts';
import { isSecretVariable, secretHider } from '../secrets/secrets.ts';
import { cacheDir } from '../storage/state-dir.ts';
import { SECOND } from '../text/time.ts';
import { TRACKER_OPTIONS, trackerOf, trackerSettingsOf } from '../trackers/registry.ts';
import type { TrackerConnection } from '../trackers/row.ts';
import { findToken, gitLoginOf } from '../trackers/token.ts';
import type { Rules } from '../workflow/step.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { InstanceContext, InstanceCore } from './context.ts';

const SHORTEST_SECRET = 8;

/** Builds contexts, and keeps a tracker or a workspace, with its caches and locks, until its own settings change. */
export class ContextBuilder {
  readonly #core: InstanceCore;
  readonly #readOnly: boolean;
  #workspace: { key: string; value: Workspace } | undefined;
  #tracker: { key: string; value: TrackerConnection } | undefined;

  constructor(core: InstanceCore, readOnly: boolean) {
    this.#core = core;
    this.#readOnly = readOnly;
  }

  async build(settings: Settings, extraEnv: Environment): Promise<InstanceContext> {
    const { host, logFile } = this.#core;
    const env = { ...host.env, ...extraEnv };
    const { row } = trackerOf(settings);
    const token = row.token && (await findToken(row.token, settings, env)).value;
    const author = authorOf(settings);
    const reviewer = reviewerOf(settings);
    const rules = {
      worker: author.identity,
      reviewer: reviewer?.identity,
      maxAttempts: settings.MAX_ATTEMPTS,
      maxFeedbackRuns: settings.MAX_FOLLOW_UPS,
      fixFailingChecks: settings.FIX_FAILING_CHECKS,
      fixConflicts: settings.FIX_CONFLICTS,
    };
    const workspace = this.workspaceFor(settings, extraEnv);
    workspace.policy = settings;
    workspace.logIn(gitLoginOf(row.token, settings, env, token));
    const secrets = [token ?? [], this.#secretsOf(settings, env), await workspace.copiedFiles.learnSecrets()].flat();
    const hide = secretHider(secrets);
    const { tracker, pollIntervalMs } = await this.#trackerFor(settings, rules, { token, secrets, env });
    return {
      ...this.#core,
      settings,
      rules,
      env,
      author,
      reviewer,
      tracker,
      workspace,
      sandbox: workspace.sandbox,
      otherRuns: (dir) => new RunStore(dir, (text) => logFile.write({ kind: 'warn', text })),
      accounts: () => host.accounts(accountStoreOf(settings)),
      pollIntervalMs: () => pollIntervalMs(settings.POLL_INTERVAL_SECONDS * SECOND),
      hide,
      log: (kind, text, about) => logFile.write({ ...about, kind, text: hide(text) }),
    };
  }

  workspaceFor(settings: Settings, extraEnv: Environment): Workspace {
    const { stateDir, host } = this.#core;
    const { WORKDIR, AGENT_ENV_PASS } = settings;
    const ofTracker = Object.entries(settings).filter(([name]) => name in TRACKER_OPTIONS);
    const ofSandbox = Object.entries(settings).filter(([name]) => /^SANDBOX|_LOCK_DIR$/.test(name));
    const key = JSON.stringify([WORKDIR, ofTracker, AGENT_ENV_PASS, ofSandbox, extraEnv]);
    if (this.#workspace?.key !== key) {
      this.#workspace = { key, value: workspaceOf(stateDir, settings, { ...host.env, ...extraEnv }) };
    }
    return this.#workspace.value;
  }

  close(): void {
    this.#tracker?.value.close();
  }

  async #trackerFor(settings: Settings, { worker, reviewer }: Rules, access: Access): Promise<TrackerConnection> {
    const { stateDir, host, runs } = this.#core;
    const { token = '', secrets, env } = access;
    const { row, source } = trackerOf(settings);
    const values = { source, token, settings: trackerSettingsOf(settings), worker, reviewer, env };
    const key = JSON.stringify([values, secrets, settings.WORKDIR, settings.SANDBOX_READ, settings.SANDBOX_WRITE]);
    if (this.#tracker?.key === key) return this.#tracker.value;

    const open = await host.trackerOpener(row);
    this.close();
    const value = open({
      ...values,
      cacheDir: cacheDir(stateDir),
      readOnly: this.#readOnly,
      filter: outboundFilterOf(stateDir, settings, env, secrets),
      isUnderWay: (op) => runs.openIds().includes(op),
      hasRun: () => !runs.ids().next().done,
    });
    this.#tracker = { key, value };
    return value;
  }

  #secretsOf(settings: Settings, env: Environment): string[] {
    const keyNames = keyVariables(this.#core.host.config());
    const values = Object.keys(env)
      .filter((name) => isSecretVariable(name, env[name]) || keyNames.includes(name))
      .map((name) => env[name]);
    return [...values, settings.NOTIFY_WEBHOOK_URL, settings.CLAUDE_ACCOUNT_LOCK_URL].flatMap((value) =>
      value && value.length >= SHORTEST_SECRET ? [value] : [],
    );
  }
}

interface Access {
  token?: string;
  secrets: string[];
  env: Environment;
}
