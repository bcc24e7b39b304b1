import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scenario } from '../support/scenario.ts';

test('reading config.json brings in no signal handler of a library', async () => {
  const world = await scenario();
  world.configure({});
  const probe = join(world.home, 'probe.cjs');
  writeFileSync(probe, `process.on('newListener', (name) => console.error('listens to', name)).on('exit', () => {});`);
  const { stderr } = await world.succeed('instances', 'list', { env: { NODE_OPTIONS: `--require ${probe}` } });
  expect(stderr).toContain('listens to exit');
  expect(stderr).not.toContain('listens to SIG');
});
