import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { backupDiff, deleteBackup, listBackups, restoreBackupTo } from '../../src/workspace/backups/backups.ts';
import { backupDir, backupsDir } from '../../src/workspace/backups/manifest.ts';
import { needs, whereIs } from '../support/needs.ts';
import { commit, project, RUN, treeOf, write } from './project.ts';

async function swept(script) {
  const world = project();
  const { dir } = await world.begin();
  world.sh(dir, script);
  const work = treeOf(dir);
  return { ...world, dir, work, backup: await world.workspace.backUpAndClean('7', RUN) };
}

test("AI Dispatcher's archives and patches are listed, shown, restored and deleted", async () => {
  const { stateDir, env, dir, sh, work } = await swept('echo edited >>a.txt; mkdir 新; echo fresh >新/b.txt');
  await restoreBackupTo(stateDir, RUN.id, dir, env);
  deleteBackup(stateDir, RUN.id);
  const ids = ['0101-issue-7.patch', '0101-issue-7.tar.gz'];
  const [patch, archive] = ids.map((id) => backupDir(stateDir, id));
  sh(dir, `git diff >'${patch}'; tar czf '${archive}' 新; git checkout -q .; rm -r 新`);

  expect(
    listBackups(stateDir)
      .map(({ id, task }) => `${id} #${task}`)
      .sort(),
  ).toEqual(ids.map((id) => `${id} #7`));
  expect(await backupDiff(stateDir, ids[0], env)).toContain('+edited');
  expect(await backupDiff(stateDir, ids[1], env)).toBe('new file 新/b.txt\n');
  for (const id of ids) await restoreBackupTo(stateDir, id, dir, env);
  expect(treeOf(dir)).toEqual(work);
  await expect(restoreBackupTo(stateDir, ids[1], dir, env)).rejects.toThrow('would overwrite');
  for (const id of ids) deleteBackup(stateDir, id);
  expect(readdirSync(backupsDir(stateDir))).toEqual([]);
});

test('a backup is listed, shown and deleted, and a folder of another program is left alone', async () => {
  const { stateDir, env, backup } = await swept('echo edited >>a.txt; echo fresh >b.txt');
  write(backupDir(stateDir, 'foreign'), 'manifest.json', '{"files": 3}');
  expect(backup).toMatchObject({ ...RUN, task: '7', files: ['a.txt', 'b.txt'] });
  expect(listBackups(stateDir)).toEqual([backup]);
  expect(await backupDiff(stateDir, RUN.id, env)).toMatch(/\+edited\ndiff --git a\/b.txt b\/b.txt\n[\s\S]*\+fresh\n$/);
  for (const id of ['foreign', '..', '../..', '', 'none']) expect(() => deleteBackup(stateDir, id)).toThrow();
  deleteBackup(stateDir, RUN.id);
  expect(Object.keys(treeOf(backupsDir(stateDir)))).toEqual(['foreign/manifest.json']);
});

test.for([
  ['an edited file', 'sed "s/^1$/mine/" a.txt >new; mv new a.txt', 'a.txt'],
  ['an untracked file', 'mkdir d; echo mine >d/b.txt', 'd/b.txt'],
  ['a link where a folder must go', 'ln -s .. d', 'd in'],
  ['a file that a later commit changed', commit('a.txt'), 'do not fit'],
])('restoring over %s is refused, and writes nothing', async ([, script, named]) => {
  const { stateDir, env, dir, sh } = await swept('echo edited >>a.txt; mkdir d; echo fresh >d/b.txt; echo c >c.txt');
  sh(dir, script);
  const before = treeOf(dir);
  await expect(restoreBackupTo(stateDir, RUN.id, dir, env)).rejects.toThrow(named);
  expect(treeOf(dir)).toEqual(before);
});

test('an empty folder gets whole copies, and restoring twice changes nothing', async () => {
  const { stateDir, env, root, work } = await swept('echo edited >>a.txt; echo fresh >b.txt');
  for (const _ of [1, 2]) await restoreBackupTo(stateDir, RUN.id, join(root, 'out'), env);
  expect(treeOf(join(root, 'out'))).toEqual({ 'a.txt': work['a.txt'], 'b.txt': work['b.txt'] });
});

test.for([
  ['the disk is full', (tar) => `if [ "$1" = -c ]; then shift 3; exec ${tar} -c -f /dev/full "$@"; fi`],
  ['the archive is cut short unnoticed', (tar) => `${tar} "$@"; if [ "$1" = -c ]; then truncate -s 512 "$3"; fi`],
  ['a file changes meanwhile', (tar) => `${tar} "$@"; if [ "$1" = -c ]; then echo more >>b.txt; fi`],
])('nothing is removed if %s', async ([, script], context) => {
  needs(context, '/dev/full', 'truncate');
  const { begin, another, root, env, sh } = project();
  const { dir } = await begin();
  sh(dir, 'echo edited >>a.txt; echo fresh >b.txt');
  write(root, 'bin/tar', `#!/bin/sh\n${script(whereIs('tar'))}`, 0o755);
  const failing = another({ env: { ...env, PATH: `${root}/bin:${env.PATH}` } });
  await expect(failing.backUpAndClean('7', RUN)).rejects.toThrow(dir);
  expect(sh(dir, 'git status --porcelain; head -1 b.txt')).toBe(' M a.txt\n?? b.txt\nfresh');
  expect(readdirSync(backupsDir(join(root, 'state')))).toEqual([]);
});

test('a sweep that is repeated finishes its job, and what is new gets a backup of its own', async () => {
  const { workspace, stateDir, dir, sh, backup } = await swept('echo edited >>a.txt; echo fresh >b.txt');
  sh(dir, 'rm a.txt; echo fresh >b.txt');
  expect(await workspace.backUpAndClean('7', RUN)).toEqual(backup);
  expect(listBackups(stateDir)).toHaveLength(1);
  sh(dir, 'echo newer >b.txt');
  expect(await workspace.backUpAndClean('7', RUN)).toEqual(backup);
  expect(listBackups(stateDir).map(({ id }) => id)).toEqual(['run-1-2', 'run-1']);
  expect(sh(dir, 'git status --porcelain')).toBe('');
});

test('a staged version, a nested repository and files hidden by a new ignore rule are all saved', async () => {
  const { stateDir, dir, env, sh } = await swept(
    `echo staged >a.txt; git add a.txt; echo later >a.txt; echo hidden >>.gitignore; echo x >hidden
     git init -q nested; cd nested; ${commit('inner')}`,
  );
  expect(readdirSync(dir).sort()).toEqual(['.git', '.gitignore', 'a.txt']);
  expect(readFileSync(join(backupDir(stateDir, RUN.id), 'staged.patch'), 'utf8')).toContain('+staged');
  expect(listBackups(stateDir)[0].files).toEqual(['hidden']);
  await restoreBackupTo(stateDir, RUN.id, dir, env);
  expect(sh(join(dir, 'nested'), 'git log --format=%s')).toBe('inner');
});
