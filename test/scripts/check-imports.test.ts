import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeText } from '../../src/storage/files.ts';
import { scratch } from '../support/scratch.ts';

test('the import check names each import that runs the wrong way, and no other', () => {
  const source = scratch();
  writeText(
    join(source, 'tui/a.ts'),
    "import '../supervisor/client.ts';\nimport { x } from '../instances/instance.ts';",
  );
  writeText(join(source, 'workflow/b.ts'), "await import('node:fs');\nDate.now();");
  writeText(
    join(source, 'runs/c.ts'),
    "import type { I } from '../instances/i.ts';\nimport { i } from '../instances/j.ts';",
  );
  writeText(
    join(source, 'runs/d.ts'),
    "import type { C } from '../agents/codex/codex.ts';\nimport { e } from './e.ts';",
  );
  writeText(join(source, 'runs/e.ts'), "export {\n  d,\n} from './d.ts';");
  writeText(join(source, 'agents/registry.ts'), "import { codex } from './codex/codex.ts';");

  const { status, stderr } = spawnSync(process.execPath, ['scripts/check-imports.mjs', source], { encoding: 'utf8' });

  expect(status).toBe(1);
  expect(stderr.trim().split('\n').sort()).toEqual([
    'a circle: runs/d.ts -> runs/e.ts -> runs/d.ts',
    'runs/c.ts: may not import instances/j.ts',
    'runs/d.ts: may reach agents/codex/codex.ts only through the registry',
    'tui/a.ts: may not import instances/instance.ts',
    'workflow/b.ts: may not read the clock',
    'workflow/b.ts: must stay pure: node:fs',
  ]);
});
