import { setTimeout as sleep } from 'node:timers/promises';
import { manyTasks } from '../../test/tui/made-up-rows.ts';
import { startMadeUpSupervisor } from '../../test/tui/made-up-supervisor.ts';
import { amount, atMost, median } from '../figures.ts';
import { BARE_NODE, CLI, race } from '../meters.ts';
import { TimedTerminal } from '../timed-terminal.ts';

/** From tmux's `new-window` to the first issue's title. */
export async function* firstFrame({ world, quick }) {
  const terminal = new TimedTerminal(world);
  for (const [count, bound] of [
    [30, 7.4],
    [10_000, 10],
  ]) {
    const supervisor = await startMadeUpSupervisor(world.env, { rows: { tasks: manyTasks(count) } });
    const [frames, nodes] = [[], []];
    try {
      while (frames.length < (quick ? 3 : 9)) {
        nodes.push(...(await race([BARE_NODE], world.env, 1)));
        frames.push(await terminal.open([CLI, 'ui'], 'ROW<0>'));
        terminal.closeWindow();
        await sleep(100);
      }
    } finally {
      await supervisor.stop();
    }
    const [frame, node] = [median(frames), median(nodes)];
    const detail = `${amount(frame, 'ms')}; Node ${amount(node, 'ms')}`;
    yield atMost(bound, '× Node', `Console, first frame with ${count} issues`, frame / node, detail);
  }
}
