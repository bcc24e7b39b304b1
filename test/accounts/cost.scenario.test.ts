import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';
import { shown } from '../support/socket.ts';

test('Codex is held back by the instance’s budget and by the account’s, at the user’s prices', async () => {
  const world = await scenario();
  world.configure({ prices: { mine: { input: 1000, output: 0 } }, accounts: { default: { dailyBudgetUsd: 0.5 } } });
  const app = world.instance({ script: [{ steps: [{ commit: 'a.txt' }] }] });
  app.set({ CLAUDE_CMD: app.agent.codex, AGENT_MODEL: 'mine', DAILY_BUDGET_USD: 0.001 });
  const [first, second] = [app.queue(), app.queue()];
  await app.pass();
  await app.pass();

  expect([first.state, second.state]).toEqual(['ai-review', 'ai-todo']);
  expect(first.lastComment.body).toContain('$1.00 (estimated)');
  expect((await world.succeed('status')).stdout).toMatch(
    /~\$1\.00 +held[\s\S]*codex:default +resting +~\$1\.00 of \$0\.50/,
  );
  expect((await world.succeed('runs')).stdout).toMatch(/delivered .* ~\$1\.00[\s\S]*default +1 .* ~\$1\.00/);

  app.set({ DAILY_BUDGET_USD: undefined });
  await app.pass();
  expect(app.agent.calls()).toHaveLength(1);
});

test.each(['supervise', 'tick'])(
  'under %s a live run shows its figures, and is charged them when it is stopped',
  async (driver) => {
    const world = await scenario();
    const usage = { input_tokens: 100_000, cache_read_input_tokens: 1_000_000, output_tokens: 10_000 };
    const reply = { type: 'assistant', message: { id: 'a', model: 'claude-opus-5-6', usage, content: [] } };
    const app = world.instance({ script: [{ steps: [{ raw: JSON.stringify(reply) }, { hang: true }] }] });
    const issue = app.queue();
    const driving = driver === 'tick' ? app.tick() : world.supervise();
    await expect.poll(() => app.agent.calls()).toHaveLength(1);
    await expect
      .poll(async () => (await world.succeed('status')).stdout)
      .toContain('working on default (1 turn, ~$0.80 so far)');
    const spend = { turns: 1, costUsd: 0.8, estimatedUsd: 0.8 };
    if (driver === 'supervise') await shown(world, ({ instances }) => instances[0].spentTodayUsd).toBe(0.8);

    await world.succeed('stop', '#1');
    await driving;
    await expect.poll(() => issue.state).toBe('ai-stuck');
    expect((await world.succeed('runs', '--json')).json.runs).toMatchObject([spend]);
    const today = { spentTodayUsd: 0.8, estimatedTodayUsd: 0.8 };
    expect((await world.succeed('status', '--json')).json).toMatchObject({ instances: [today], accounts: [today] });
  },
);
