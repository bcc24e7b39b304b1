import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newRunId } from '../../src/runs/run-store.ts';
import { isoTime, MINUTE } from '../../src/text/time.ts';

/** Writes the records and folders of finished runs like `model`, one every quarter of an hour up to `until`, two to a task. */
export function addPastRuns(stateDir, model, count, until = Date.now()) {
  return Array.from({ length: count }, (_, index) => {
    const began = until - (count - index) * 15 * MINUTE;
    const [id, task] = [newRunId(began), String(1000 + (index >> 1))];
    const times = { startedAt: isoTime(began), endedAt: isoTime(began + MINUTE), chargedAt: undefined };
    const run = { ...model, ...times, id, task: { ...model.task, id: task, ref: `#${task}` } };
    mkdirSync(join(stateDir, 'runs', id), { recursive: true });
    writeFileSync(join(stateDir, 'runs', `${id}.json`), JSON.stringify(run));
    return id;
  });
}
