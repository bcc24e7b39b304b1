import type { Accounts } from '../accounts/store.ts';
import type { AgentConfig } from '../config/agent-config.ts';
import type { Settings } from '../config/settings.ts';
import type { InstanceLog } from '../logs/instance-log.ts';
import type { BranchChecks } from '../merging/branch-checks.ts';
import type { LogLine } from '../overview/rows.ts';
import type { Environment } from '../processes/spawn.ts';
import type { LocalStateStore } from '../runs/local-state-store.ts';
import type { RunStore } from '../runs/run-store.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Tracker } from '../trackers/tracker.ts';
import type { Rules } from '../workflow/step.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Host } from './host.ts';

/** What an instance has whatever its settings say. */
export interface InstanceCore {
  readonly name: string;
  readonly stateDir: string;
  readonly host: Host;
  readonly logFile: InstanceLog;
  readonly runs: RunStore;
  readonly localStates: LocalStateStore;
  readonly branchChecks: BranchChecks;
}

/** An instance under one reading of its settings. A run keeps the context that it started on. */
export interface InstanceContext extends InstanceCore {
  readonly settings: Settings;
  readonly rules: Rules;
  /** The host's environment with the `.env` file's own variables. */
  readonly env: Environment;
  readonly tracker: Tracker;
  readonly workspace: Workspace;
  readonly sandbox: Sandbox;
  readonly author: AgentConfig;
  readonly reviewer?: AgentConfig;
  accounts(): Promise<Accounts>;
  /** The runs of another instance on this machine, to read. */
  otherRuns(stateDir: string): RunStore;
  pollIntervalMs(): number;
  hide(text: string): string;
  log(kind: LogLine['kind'], text: string, about?: Pick<LogLine, 'task' | 'run'>): void;
}
