// When each waiting task should start: the queue is played through, with every task taking the usual time.

import { inSpendingOrder } from '../accounts/allowance.ts';
import type { AccountRow, InstanceRow, Pace, TaskRow } from '../overview/rows.ts';
import { DAY, isoTime, nextTimeOfDay } from '../text/time.ts';
import { byPriority } from '../workflow/priority.ts';
import { opensAt } from '../workflow/work-hours.ts';
import { DailyBudget, FutureAccount, Slots } from './supplies.ts';

export interface Rows {
  instances: readonly InstanceRow[];
  accounts: readonly AccountRow[];
  tasks: readonly TaskRow[];
}

export interface Forecast {
  /** The tasks that wait for their turn. One that needs a person first, or is over a week away, has no times. */
  tasks: { instance: string; id: string; startsAt?: string; endsAt?: string }[];
  morning: string;
  /** False while no instance with work has finished enough tasks to tell how long one takes. */
  hasHistory: boolean;
}

type PerTask = NonNullable<Pace['perTask']>;

interface Worker {
  pace: Pace;
  perTask: PerTask;
  accounts: FutureAccount[];
  slots: Slots;
  budget: DailyBudget;
  openReviews: number;
  /** Its place among the instances: the lowest has waited longest. */
  turn: number;
}

/** Tasks of one instance that wait for the same things, and so start in their order. */
interface Line {
  worker: Worker;
  tasks: TaskRow[];
}

const HORIZON = 7 * DAY;
const MOST_TASKS = 500;
const USUAL_MORNING = '08:00';
/** What is taken to be left of a run that has had the usual time already. */
const LEFT_WHEN_OVERDUE = 0.25;

export function forecast(rows: Rows, now: number): Forecast {
  const waiting = rows.tasks.filter(({ place, state }) => place && state !== 'verifying');
  const paces = rows.instances.flatMap(({ pace }) => pace ?? []);
  const usual = meanOf(paces.flatMap(({ perTask }) => perTask ?? []));
  const times = usual && playThrough(rows, waiting, usual, now);
  return {
    tasks: waiting.map((task) => ({ instance: task.instance, id: task.id, ...times?.get(task) })),
    morning: isoTime(nextTimeOfDay(paces.find(({ morning }) => morning)?.morning ?? USUAL_MORNING, now)),
    hasHistory: usual !== undefined,
  };
}

function playThrough(rows: Rows, waiting: TaskRow[], usual: PerTask, now: number) {
  const machine = new Slots(rows.instances.find(({ pace }) => pace)?.pace?.maxRuns ?? 1);
  const lines = linesOf(waiting, workersOf(rows, machine, usual, now));
  const times = new Map<TaskRow, { startsAt: string; endsAt: string }>();
  for (let clock = now; times.size < MOST_TASKS; ) {
    const next = nextStart(lines, Math.max(clock, machine.freeAt));
    if (!next || next.at > now + HORIZON) break;
    const { line, task, at } = next;
    const { worker } = line;
    const { ms, agentMs, usd } = worker.perTask;
    const free = worker.accounts.filter((account) => account.freeAt(task.model ?? worker.pace.model) <= at);
    const resumesAt = inSpendingOrder(free, at)[0]?.run(at, worker.pace.leased ? at + agentMs : at, usd) ?? 0;
    machine.take(at + agentMs);
    worker.slots.take(at + ms);
    worker.budget.spend(usd, at);
    if (task.state === 'todo') worker.openReviews++;
    worker.turn = times.size;
    line.tasks.shift();
    times.set(task, { startsAt: isoTime(at), endsAt: isoTime(Math.max(at, resumesAt) + ms) });
    clock = at;
  }
  return times;
}

function nextStart(lines: Line[], from: number) {
  let first: { line: Line; task: TaskRow; at: number } | undefined;
  for (const line of lines) {
    const [task] = line.tasks;
    if (!task) continue;
    const at = earliestStart(line.worker, task, from);
    const order = first
      ? at - first.at ||
        byPriority(task.priority, first.task.priority) ||
        line.worker.turn - first.line.worker.turn ||
        (task.place ?? 0) - (first.task.place ?? 0)
      : -1;
    if (Number.isFinite(at) && order < 0) first = { line, task, at };
  }
  return first;
}

function earliestStart({ pace, accounts, slots, budget, openReviews }: Worker, task: TaskRow, from: number): number {
  const account = Math.min(...accounts.map((each) => each.freeAt(task.model ?? pace.model)));
  const at = Math.max(from, slots.freeAt, budget.freeAt, account);
  if (task.state !== 'todo' || !Number.isFinite(at)) return at;
  if (openReviews >= (pace.maxOpenReviews ?? Number.POSITIVE_INFINITY)) return Number.POSITIVE_INFINITY;
  return opensAt(pace.workHours, at) ?? at;
}

/** The instances that will start work, with their live runs booked. One without history is taken to be like the others. */
function workersOf(rows: Rows, machine: Slots, usual: PerTask, now: number): Map<string, Worker> {
  const accounts = new Map(rows.accounts.map((row) => [row.name, new FutureAccount(row, now)]));
  const inTurn = [...new Set(rows.accounts.flatMap(({ waiting }) => waiting))];
  const workers = new Map<string, Worker>();
  for (const { name, pace, health, spentTodayUsd } of rows.instances) {
    if (!pace) continue;
    const budget = new DailyBudget(pace.dailyBudgetUsd, spentTodayUsd, now);
    const isStopped = health !== 'ok' && !(health === 'held' && budget.freeAt > now);
    workers.set(name, {
      pace,
      perTask: pace.perTask ?? usual,
      accounts: isStopped ? [] : pace.accounts.flatMap((key) => accounts.get(key) ?? []),
      slots: new Slots(pace.maxParallel),
      budget,
      openReviews: 0,
      turn: inTurn.includes(name) ? inTurn.indexOf(name) - inTurn.length - 1 : -1,
    });
  }

  const endOf = (since: string, ms: number) => Math.max(Date.parse(since) + ms, now + ms * LEFT_WHEN_OVERDUE);
  for (const { instance, state, run, since, delivery } of rows.tasks) {
    const worker = workers.get(instance);
    if (!worker) continue;
    if (run || state === 'verifying' || (state === 'review' && !delivery?.merged)) worker.openReviews++;
    if (!run) continue;
    worker.slots.take(endOf(since, worker.perTask.ms));
    machine.take(endOf(since, worker.perTask.agentMs));
  }
  for (const { name, holder } of rows.accounts) {
    const { agentMs, usd } = workers.get(holder?.instance ?? '')?.perTask ?? usual;
    if (holder) accounts.get(name)?.run(now, endOf(holder.since, agentMs), usd);
  }
  return workers;
}

function linesOf(waiting: TaskRow[], workers: Map<string, Worker>): Line[] {
  const lines = new Map<string, Line>();
  for (const task of waiting.toSorted((a, b) => (a.place ?? 0) - (b.place ?? 0))) {
    const worker = workers.get(task.instance);
    const key = `${task.instance} ${task.state === 'todo'} ${task.model}`;
    if (worker && !lines.has(key)) lines.set(key, { worker, tasks: [] });
    lines.get(key)?.tasks.push(task);
  }
  return [...lines.values()];
}

function meanOf(all: PerTask[]): PerTask | undefined {
  const mean = (key: keyof PerTask) => all.reduce((sum, each) => sum + each[key], 0) / all.length;
  return all.length > 0 ? { ms: mean('ms'), agentMs: mean('agentMs'), usd: mean('usd') } : undefined;
}
