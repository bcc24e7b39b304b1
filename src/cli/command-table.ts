import type { Define } from './command.ts';

interface Entry {
  summary: string;
  load(): Promise<{ define: Define }>;
}

/** Only the command that is called gets loaded, which keeps `ccloop status` quick. */
export const COMMANDS: Record<string, Entry> = {
  demo: {
    summary: 'Try it all in a throw-away folder, with no token or agent',
    load: () => import('./commands/demo.ts'),
  },
  init: { summary: 'Set up an instance for a repository', load: () => import('./commands/init.ts') },
  supervise: { summary: 'Run every instance, in the foreground', load: () => import('./commands/supervise.ts') },
  ui: { summary: 'Open the console', load: () => import('./commands/ui.ts') },
  tick: { summary: 'Make one pass, for cron or a manual test', load: () => import('./commands/tick.ts') },
  status: {
    summary: 'Show instances, accounts and issues, and why each waits',
    load: () => import('./commands/status.ts'),
  },
  digest: {
    summary: 'Show what needs you, what is ready, and what it cost',
    load: () => import('./commands/digest.ts'),
  },
  merge: {
    summary: 'Merge work that passed its trial merge, parents first',
    load: () => import('./commands/merge.ts'),
  },
  logs: { summary: 'Print or follow the logs', load: () => import('./commands/logs.ts') },
  add: { summary: 'Queue a task', load: () => import('./commands/add.ts') },
  show: {
    summary: 'Show an issue: its state, question, folder, branch and history',
    load: () => import('./commands/show.ts'),
  },
  diff: { summary: 'Print what an issue’s branch changes, or its report', load: () => import('./commands/diff.ts') },
  reply: {
    summary: 'Answer a question, correct a running agent, or give feedback',
    load: () => import('./commands/reply.ts'),
  },
  attach: {
    summary: 'Take an issue over, in the agent’s own program or a shell',
    load: () => import('./commands/attach.ts'),
  },
  accept: { summary: 'Accept a board task’s work', load: () => import('./commands/accept.ts') },
  reject: { summary: 'Send a board task’s work back', load: () => import('./commands/reject.ts') },
  reopen: { summary: 'Queue an issue afresh', load: () => import('./commands/reopen.ts') },
  unblock: { summary: 'Queue a blocked issue despite its dependencies', load: () => import('./commands/unblock.ts') },
  stop: { summary: 'End a running agent, keeping a backup', load: () => import('./commands/stop.ts') },
  pause: { summary: 'Hold an issue, an instance or all of them', load: () => import('./commands/pause.ts') },
  unpause: { summary: 'Let an issue, an instance or all of them go on', load: () => import('./commands/unpause.ts') },
  priority: { summary: 'Change an issue’s priority', load: () => import('./commands/priority.ts') },
  cancel: { summary: 'Take an issue out of the queue', load: () => import('./commands/cancel.ts') },
  runs: { summary: 'List past runs, with their cost', load: () => import('./commands/runs.ts') },
  backups: { summary: 'List, show, restore or delete backups', load: () => import('./commands/backups.ts') },
  instances: { summary: 'List or remove instances', load: () => import('./commands/instances.ts') },
  accounts: { summary: 'List, add, remove or resume accounts', load: () => import('./commands/accounts.ts') },
  doctor: { summary: 'Check the set-up, and say how to fix it', load: () => import('./commands/doctor.ts') },
  config: {
    summary: 'Show each setting in force, and where it comes from',
    load: () => import('./commands/config.ts'),
  },
  service: { summary: 'Run the supervisor under systemd or launchd', load: () => import('./commands/service.ts') },
  audit: {
    summary: "Verify the instances' ledgers and boards; changes nothing",
    load: () => import('./commands/audit.ts'),
  },
  board: { summary: 'Work a file board of tasks that several agents share', load: () => import('./commands/board.ts') },
};
