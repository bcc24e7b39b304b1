import { chmodSync, existsSync, lstatSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { restoreBackupTo } from '../../src/workspace/backups/backups.ts';
import { backupDir } from '../../src/workspace/backups/manifest.ts';
import { fileAbove } from '../../src/workspace/contents.ts';
import { project, treeOf, write } from './project.ts';

// Few names, so that files, links and folders often take each other's places.
const NAMES = [
  'a',
  'dir',
  '-rf',
  'two words ',
  '报告.md',
  'line\nbreak',
  'back\\slash"quote',
  '*',
  ':(top)',
  'tab\there',
];
const path = fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 2 }).map((names) => names.join('/'));
const content = fc.oneof(fc.uint8Array({ maxLength: 40 }), fc.constantFrom('', 'one\n', 'no end', 'dos\r\nlines \r\n'));
const step = fc.record({
  path,
  content,
  act: fc.constantFrom('write', 'write', 'program', 'link', 'delete', 'chmod'),
  /** Aims at a file that is there already, if there is one. */
  existing: fc.option(fc.nat(), { freq: 3 }),
});
const steps = fc.array(step, { minLength: 3, maxLength: 10 });

function perform(dir, { path, content, act, existing }) {
  const files = Object.keys(treeOf(dir)).filter((name) => name !== '.gitignore');
  const name = (existing !== null && files[existing % files.length]?.concat(existing % 5 ? '' : '/a')) || path;
  const target = join(dir, name);
  const blocker = fileAbove(dir, name);
  if (blocker) rmSync(join(dir, blocker));
  if (act === 'chmod' && lstatSync(target, { throwIfNoEntry: false })?.isFile()) return chmodSync(target, 0o755);
  rmSync(target, { recursive: true, force: true });
  mkdirSync(dirname(target), { recursive: true });
  if (act === 'link') symlinkSync(content.length % 2 ? '../nowhere' : 'dir', target);
  else if (act !== 'delete') write(dir, name, content, act === 'program' ? 0o755 : 0o644);
}

test('for any mix of changes, backup, clean and restore give the same tree, and so do git apply and tar', async () => {
  const { workspace, begin, sh, stateDir, env } = project();
  const { dir } = await begin();
  let runs = 0;
  const roundTrip = fc.asyncProperty(steps, fc.array(step), steps, async (committed, staged, unstaged) => {
    sh(dir, 'git reset -q --hard origin/main; git clean -qffd');
    for (const step of committed) perform(dir, step);
    sh(dir, 'git add -A; git commit -q --allow-empty -m before');
    const before = treeOf(dir);
    for (const step of staged) perform(dir, step);
    sh(dir, 'git add -A');
    for (const step of unstaged) perform(dir, step);
    const after = treeOf(dir);

    const id = `run-${++runs}`;
    const backup = await workspace.backUpAndClean('7', { id, cause: 'test' });
    expect(treeOf(dir)).toEqual(before);
    expect(sh(dir, 'git status --porcelain')).toBe('');
    if (!backup) return expect(after).toEqual(before);

    await restoreBackupTo(stateDir, id, dir, env);
    expect(treeOf(dir)).toEqual(after);

    sh(dir, 'git clean -qffd; git reset -q --hard');
    const [patch, archive] = ['changes.patch', 'untracked.tar'].map((name) => join(backupDir(stateDir, id), name));
    if (existsSync(patch)) sh(dir, `git apply '${patch}'`);
    if (existsSync(archive)) sh(dir, `tar -xf '${archive}'`);
    expect(treeOf(dir)).toEqual(after);
  });
  const inFolderWithSpace = { path: 'two words /a', content: Uint8Array.of(0, 1), act: 'write', existing: null };
  const examples = [[[], [inFolderWithSpace], []]];
  await fc.assert(roundTrip, { examples, seed: 7, numRuns: Number(process.env.ROUND_TRIPS ?? 10), endOnFailure: true });
}, 600_000);
