// Reads recorded streams as a run's watcher does.
import { readFileSync } from 'node:fs';
import { agentOf } from '../../src/agents/registry.ts';
import { AgentResult } from '../../src/workflow/agent-result.ts';

const RECORDED_AT = Date.parse('2026-12-25T10:21:00Z');
export const TIMED_OUT = { code: 143, cutoff: { reason: 'ran out of time', requested: false } };
export const STOPPED = { code: 143, cutoff: { reason: 'paused', requested: true } };

export function linesOf(name) {
  return readFileSync(new URL(`../fixtures/agent-streams/${name}.jsonl`, import.meta.url), 'utf8')
    .trim()
    .split('\n');
}

export function read(kind, lines, exit = { code: 0 }, before = undefined, metering = undefined) {
  const reader = agentOf(kind).reader(before, metering);
  const phases = [];
  const events = lines.flatMap((line) => {
    const found = reader.read(typeof line === 'string' ? line : JSON.stringify(line));
    if (phases.at(-1) !== reader.phase()) phases.push(reader.phase());
    return found.map(({ type, text }) => `${type} ${text}`);
  });
  const ending = AgentResult.parse(reader.result({ stderr: '', at: RECORDED_AT, timeZone: 'UTC', ...exit }));
  return { ...ending, events, phases };
}

export const replay = (name, ...rest) => read(name.split('-')[0], linesOf(name), ...rest);
