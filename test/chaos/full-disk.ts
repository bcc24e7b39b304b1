import { execFile, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { programPath } from '../../src/processes/programs.ts';
import { readText } from '../../src/storage/files.ts';
import { MANIFEST, PATCH } from '../../src/workspace/backups/manifest.ts';
import { seeded } from '../support/seeded.ts';
import { atLeast, never, noted } from './findings.ts';
import {
  addShellInstance,
  backedUp,
  backupsIn,
  duplicateComments,
  eventsOf,
  inWorld,
  isSettled,
  nameOf,
} from './trial-world.ts';

const KB = 1024;
const DISK_KB = 8 * KB;
const NOTES = 'a line of notes that exists nowhere else\n'.repeat(5000);
/** A run's record holds its test command. This one makes it many blocks long, so that a part of it can fit. */
const PADDING = `true ${'x'.repeat(30 * KB)}`;
const MOUNT = `mount -t tmpfs -o size=${DISK_KB}k tmpfs "$0"`;

/** Leaves work uncommitted, fills the disk and fails. */
const AGENT = `
cp "$(dirname "$0")/notes.txt" notes.txt
echo edited >>README.md
dd if=/dev/zero of="$BALLAST" bs=1k count=${DISK_KB} 2>/dev/null
exit 1`;

/** Why this machine cannot run the trial, if it cannot. */
export function whyNoSmallDisk() {
  const { status } = spawnSync('unshare', ['-rm', 'sh', '-c', `${MOUNT} && command -v nsenter`, tmpdir()]);
  return status === 0 ? undefined : 'needs Linux with unshare, nsenter and unprivileged user namespaces';
}

/**
 * The state dir is a small tmpfs, which each agent fills. Then ccloop gets a little more room at each tick, so that the
 * disk runs out in one write after another, until the issue has its result.
 */
export function fullDiskTrial({ issues: count, growth, seed }) {
  return inWorld({}, async (world) => {
    // The agent fills the state dir, which a sandbox would not let it touch.
    const app = addShellInstance(world, world, 'app', { MAX_ATTEMPTS: 1, TEST_COMMAND: PADDING, SANDBOX: 'off' });
    writeFileSync(join(world.root, 'agent.sh'), `BALLAST='${join(app.stateDir, 'ballast')}'${AGENT}`);
    writeFileSync(join(world.root, 'notes.txt'), NOTES);
    const disk = await smallDisk(world, app.stateDir);
    const random = seeded(seed);
    const [issues, failures, lost, torn] = [[], [], new Set(), new Set()];
    while (issues.length < count && issues.every(isSettled)) {
      const issue = app.queue();
      issues.push(issue);
      disk.leave(Infinity);
      for (let room = (4 + random() * 8) * KB; room < growth * DISK_KB * KB && !isSettled(issue); room *= growth) {
        const { failed, output } = await disk.ccloop('tick', 'app');
        if (failed) failures.push(output);
        if (!isKept(disk.path, issue)) lost.add(nameOf(issue));
        for (const file of tornFiles(disk.path)) torn.add(file);
        if (torn.size > 0) break;
        disk.leave(room);
      }
    }
    disk.leave(Infinity);
    const audit = await disk.ccloop('audit', 'app');
    spawnSync('cp', ['-R', `${disk.path}/.`, app.stateDir]);

    const inBackup = failures.filter((output) => output.includes('The backup failed'));
    const inState = failures.filter((output) => !inBackup.includes(output) && output.includes('ENOSPC'));
    return [
      noted('issues', issues.length),
      atLeast(1, 'ticks that ran out of disk in a backup', inBackup.length),
      atLeast(1, 'ticks that ran out of disk in a state write', inState.length),
      never('issues whose work was deleted', [...lost]),
      never('half-written files', [...torn]),
      never(
        'issues without exactly one result',
        issues.filter((one) => eventsOf(one, 'result').length !== 1).map(nameOf),
      ),
      duplicateComments(issues),
      never('failed audits of the ledger', audit.failed ? [audit.output] : []),
    ];
  });
}

/** Mounts over `dir` in a namespace that ends with the world. `path` is the way in from outside it. */
async function smallDisk({ env }, dir) {
  const settings = readFileSync(join(dir, '.env'));
  const mounter = spawn('unshare', ['-rm', 'sh', '-c', `${MOUNT} && echo && read -r line`, dir], { env });
  await once(mounter.stdout, 'data');
  const path = `/proc/${mounter.pid}/root${dir}`;
  writeFileSync(join(path, '.env'), settings, { mode: 0o600 });
  const inside = [
    '-t',
    `${mounter.pid}`,
    '-U',
    '-m',
    '--preserve-credentials',
    process.execPath,
    programPath('ccloop'),
  ];
  return {
    path,
    leave(room) {
      rmSync(join(path, 'ballast'), { force: true });
      const { bavail, bsize } = statfsSync(path);
      writeFileSync(join(path, 'ballast'), Buffer.alloc(Math.max(0, Math.floor(bavail * bsize - room))));
    },
    ccloop: (...args) =>
      new Promise((resolve) => {
        execFile('nsenter', [...inside, ...args], { env, timeout: 60_000 }, (error, stdout, stderr) =>
          resolve({ failed: Boolean(error), output: stdout + stderr }),
        );
      }),
  };
}

/** Both of the agent's changes are still in its worktree, or both are in one backup. */
function isKept(stateDir, { number }) {
  const inWorktree = (file) => readText(join(stateDir, 'workspaces', `${number}`, file));
  const inPlace = inWorktree('notes.txt') === NOTES && inWorktree('README.md').includes('edited');
  const isOfIssue = (dir) => readText(join(dir, MANIFEST))?.includes(`"task": "${number}"`);
  return inPlace || backupsIn(stateDir).filter(isOfIssue).some(isWhole);
}

function tornFiles(stateDir) {
  const files = readdirSync(stateDir, { recursive: true });
  const isTorn = (file) =>
    file.includes('.damaged-') || (/\.(?:json|journal)$/.test(file) && !parses(join(stateDir, file)));
  return [...files.filter(isTorn), ...backupsIn(stateDir).filter((dir) => !isWhole(dir))];
}

function isWhole(backup) {
  const patch = readText(join(backup, PATCH));
  return existsSync(join(backup, MANIFEST)) && patch?.includes('+edited') && backedUp(backup, 'notes.txt') === NOTES;
}

function parses(path) {
  try {
    return Boolean(JSON.parse(readFileSync(path, 'utf8')));
  } catch {
    return false;
  }
}
