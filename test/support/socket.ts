// A machine's running supervisor, as the console reaches it.
import { expect } from 'vitest';
import { connect } from '../../src/supervisor/client.ts';

export async function call(machine, method, params = {}) {
  const client = await connect(machine.env);
  return client.call(method, params).finally(() => client.close());
}

/** Polls what `pick` takes from the snapshot. */
export function shown(machine, pick) {
  return expect.poll(async () => pick(await call(machine, 'snapshot')));
}

/** Polls a task's row as `state: reason`. */
export function shownTask({ machine, name }, id) {
  return shown(machine, ({ tasks }) => {
    const row = tasks.find((task) => task.instance === name && task.id === String(id));
    return row ? `${row.state}: ${row.reason}` : 'not listed';
  });
}
