// Made-up rows behind the real socket server, for the console's tests and its benchmark. It needs no vitest.

import { byUrgency } from '../../src/overview/task-rows.ts';
import { type Server, serve } from '../../src/supervisor/server.ts';
import { DIFF, detailOf, madeUpLog, madeUpRows, minutesAgo } from './made-up-rows.ts';

const KEPT_LINES = 5000;

/**
 * `rows` replaces any of tasks, instances, accounts, backups and runs, and `handlers` any of the server's handlers.
 * Actions change nothing: they are noted in `acted`.
 */
export async function startMadeUpSupervisor(env, { rows = {}, handlers = {}, notice = undefined } = {}) {
  const state = { ...madeUpRows(), ...rows };
  const supervisor = { pid: process.pid, version: '0.0.0', startedAt: minutesAgo(600), draining: false, notice };
  const acted = [];
  let lines = madeUpLog();
  let server: Server | undefined;
  let flooding: NodeJS.Timeout | undefined;

  const isSame = (a, b) => a.instance === b.instance && a.id === b.id;
  const answers = {
    snapshot: () => ({
      supervisor,
      instances: state.instances,
      accounts: state.accounts,
      tasks: state.tasks.toSorted(byUrgency),
    }),
    pastLog: (filter, count) =>
      lines.filter((line) => Object.entries(filter).every(([key, value]) => line[key] === value)).slice(-count),
    act(action) {
      acted.push(action);
      return { message: `Did ${action.type}.` };
    },
    detail: (key) => detailOf(state.tasks.find((task) => isSame(task, key))),
    diff: () => ({ text: DIFF }),
    runs: () => state.runs,
    prompt: ({ id }) => ({ text: `You are working on an issue, in ${id}.\n\nCommit your work. Do not push.` }),
    backups: () => state.backups,
    backupDiff: () => ({ text: DIFF }),
    drain: () => ({ message: 'Draining.' }),
    ...handlers,
  };

  const self = {
    state,
    acted,
    async start() {
      server = await serve(env, answers);
    },
    async stop() {
      clearInterval(flooding);
      await server?.close();
      server = undefined;
    },
    /** Adds these tasks, or replaces those of the same instance and id. */
    put(...tasks) {
      state.tasks = [...state.tasks.filter((old) => !tasks.some((task) => isSame(task, old))), ...tasks];
      server?.publish({ tasks });
    },
    remove(instance, id) {
      state.tasks = state.tasks.filter((task) => !isSame(task, { instance, id }));
      server?.publish({ goneTasks: [{ instance, id }] });
    },
    log(text, fields = {}) {
      const line = { at: minutesAgo(0), instance: 'api', task: '212', kind: 'said', text, ...fields };
      if (lines.push(line) > 2 * KEPT_LINES) lines = lines.slice(-KEPT_LINES);
      server?.log(line);
    },
    /** Logs so many lines a second, with Chinese and emoji in each, until `stop`. */
    flood(perSecond, fields = {}) {
      const start = performance.now();
      let sent = 0;
      flooding = setInterval(() => {
        for (const due = ((performance.now() - start) / 1000) * perSecond; sent < due; sent += 1) {
          self.log(`line ${sent} 正在运行测试 🚀 npm test -- limits passed in ${sent % 977} ms`, fields);
        }
      }, 10);
    },
  };
  await self.start();
  return self;
}
