// The only file that names a concrete tracker.
import { homedir } from 'node:os';
import { keyVariables } from '../accounts/account-config.ts';
import { accountStoreOf, authorOf, reviewerOf } from '../config/agent-config.ts';
import type { Settings } from '../config/settings.ts';
import { workspaceOf } from '../config/workspace.ts';
import type { Environment } from '../processes/spawn.ts';
import { filterOutbound } from '../secrets/outbound.ts';
import { isSecretVariable, secretHider } from '../secrets/secrets.ts';
import { cacheDir } from '../storage/state-dir.ts';
import { SECOND } from '../text/time.ts';
import { findToken } from '../trackers/github/token.ts';
import type { Tracker } from '../trackers/tracker.ts';
import type { Rules } from '../workflow/step.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { InstanceContext, InstanceCore } from './context.ts';

const SHORTEST_SECRET = 8;

/** Builds contexts, and keeps a tracker or a workspace, with its caches and locks, until its own settings change. */
export class ContextBuilder {
  readonly #core: InstanceCore;
  readonly #readOnly: boolean;
  #workspace: { key: string; value: Workspace } | undefined;
  #tracker: { key: string; value: Tracker; close?(): void } | undefined;

  constructor(core: InstanceCore, readOnly: boolean) {
    this.#core = core;
    this.#readOnly = readOnly;
  }

  async build(settings: Settings, extraEnv: Environment): Promise<InstanceContext> {
    const { host, logFile } = this.#core;
    const env = { ...host.env, ...extraEnv };
    const token = settings.REPO ? await findToken(settings, env) : undefined;
    const secrets = [token, ...this.#secretsOf(settings, env)].filter((secret) => secret !== undefined);
    const author = authorOf(settings);
    const reviewer = reviewerOf(settings);
    const rules = {
      worker: author.identity,
      reviewer: reviewer?.identity,
      maxAttempts: settings.MAX_ATTEMPTS,
      maxFeedbackRuns: settings.MAX_FOLLOW_UPS,
      fixFailingChecks: settings.FIX_FAILING_CHECKS,
    };
    const interval = settings.POLL_INTERVAL_SECONDS * SECOND;
    const workspace = this.workspaceFor(settings, extraEnv);
    const hide = secretHider(secrets);
    return {
      ...this.#core,
      settings,
      rules,
      env,
      author,
      reviewer,
      tracker: await this.#trackerFor(settings, rules, { token, secrets, env }),
      workspace,
      sandbox: workspace.sandbox,
      accounts: () => host.accounts(accountStoreOf(settings)),
      pollIntervalMs: () => (token ? host.budgets.pollInterval(interval, settings.GITHUB_API_URL, token) : interval),
      hide,
      log: (kind, text, about) => logFile.write({ ...about, kind, text: hide(text) }),
    };
  }

  workspaceFor(settings: Settings, extraEnv: Environment): Workspace {
    const { stateDir, host } = this.#core;
    const { WORKDIR, REPO, GH_TOKEN, AGENT_ENV_PASS } = settings;
    const ofSandbox = Object.entries(settings).filter(([name]) => /^SANDBOX|^BOARD_ROOT$|_LOCK_DIR$/.test(name));
    const key = JSON.stringify([WORKDIR, REPO, GH_TOKEN, AGENT_ENV_PASS, ofSandbox, extraEnv]);
    if (this.#workspace?.key !== key) {
      this.#workspace = { key, value: workspaceOf(stateDir, settings, { ...host.env, ...extraEnv }) };
    }
    return this.#workspace.value;
  }

  close(): void {
    this.#tracker?.close?.();
  }

  async #trackerFor(settings: Settings, { worker, reviewer }: Rules, access: Access): Promise<Tracker> {
    const { stateDir, host, runs } = this.#core;
    const { token, secrets, env } = access;
    const { REPO: repo, BOARD_ROOT: root, GITHUB_API_URL: apiUrl, TRUSTED_USERS: trustedUsers } = settings;
    const policy = {
      doneLabels: settings.DEPENDENCY_DONE_LABELS,
      closedIsDone: settings.DEPENDENCY_CLOSED_IS_DONE,
      prMergedIsDone: settings.DEPENDENCY_PR_MERGED_IS_DONE,
    };
    const key = JSON.stringify([repo, root, apiUrl, trustedUsers, policy, worker, reviewer, secrets, settings.WORKDIR]);
    if (this.#tracker?.key === key) return this.#tracker.value;

    this.close();
    const localRoots = [stateDir, settings.WORKDIR, env.HOME ?? homedir()];
    const common = {
      filter: (text: string) => filterOutbound(text, { secrets, localRoots }),
      readOnly: this.#readOnly,
    };
    if (repo && token) {
      const { GitHubTracker } = await import('../trackers/github/github-tracker.ts');
      const where = { apiUrl, token, repo, budgets: host.budgets, cacheDir: cacheDir(stateDir) };
      const value = new GitHubTracker({ ...common, ...where, worker: worker.name, trustedUsers, policy });
      this.#tracker = { key, value, close: () => value.close() };
    } else if (root) {
      const { BoardTracker } = await import('../trackers/board/board-tracker.ts');
      const past = {
        isUnderWay: (op: string) => runs.openIds().includes(op),
        hasRun: () => runs.idsSince(0).length > 0,
      };
      this.#tracker = { key, value: new BoardTracker({ ...common, ...past, root, worker, reviewer }) };
    } else {
      throw new Error(`Set REPO or BOARD_ROOT in the .env of ${stateDir}.`);
    }
    return this.#tracker.value;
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
