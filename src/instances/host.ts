import type { Accounts } from '../accounts/store.ts';
import type { GlobalConfig } from '../config/registry.ts';
import type { LogLine } from '../overview/rows.ts';
import type { Environment } from '../processes/spawn.ts';
import type { OpenTracker, TrackerRow } from '../trackers/row.ts';
import type { Priority } from '../workflow/task.ts';

/** What the instances of one process share. The supervisor is one host; a lone `ccloop tick` is another. */
export interface Host {
  readonly env: Environment;
  /** The runner folders of the setup commands that were started before their tasks' turn. */
  readonly setUpsAhead: Set<string>;
  config(): GlobalConfig;
  /** One for each kind of tracker, so that its instances share such things as rate budgets. */
  trackerOpener(row: TrackerRow): Promise<OpenTracker>;
  /** One store for each address, so that a hundred instances share a connection. */
  accounts(address: { dir: string; url?: string }): Promise<Accounts>;

  /** Why the machine takes no further run from this instance just now. Asked in the same step that starts one. */
  refusal(instance: string, priority?: Priority): string | undefined;
  /** Why a run that gave up its place, and now counts again, is one too many. */
  overflow(): string | undefined;
  /** False while it is another waiting instance's turn at the account. `priority` is that of the task at hand. */
  mayTake(instance: string, account: string, priority?: Priority): boolean;

  /** An agent has ended, or a start came to nothing: its account and its place on the machine are free. */
  freed(instance: string): void;
  /** Something happened that a tick of this instance should look at. */
  wake(instance: string): void;
  /** The instance's rows may differ. */
  changed(instance: string): void;
  log(line: LogLine): void;
}
