import { appendFileSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { followLog } from '../../src/logs/follow.ts';
import { InstanceLog, ROTATE_AT_BYTES } from '../../src/logs/instance-log.ts';
import { pastLog } from '../../src/logs/past.ts';
import { scratch } from '../support/scratch.ts';

function logged(name = 'api', stateDir = scratch()) {
  const heard = [];
  const entry = { name, stateDir };
  return { entry, heard, log: new InstanceLog(entry, (line) => heard.push(line)) };
}

const texts = (lines) => lines.map((line) => line.text);
const fill = (log) => log.write({ kind: 'output', text: `${'填'.repeat(1000)}\n`.repeat(ROTATE_AT_BYTES / 3000) });

test('lines read back as they were heard, with no escape codes, and are counted by event', () => {
  const { entry, heard, log } = logged();
  log.write({ kind: 'info', text: '[7 r1] not a prefix' });
  log.write({ task: '7', run: 'r1', kind: 'said', text: '\x1b[2J第一行\r\n  second\n' });
  log.write({ task: '7', run: 'r1', kind: 'output', text: '' });
  log.write({ task: '7', run: 'r1', kind: 'warn', text: 'ours' });
  log.write({ task: '8', run: 'r2', kind: 'tool', text: 'Bash ls' });
  expect(texts(heard)).toEqual(['[7 r1] not a prefix', '第一行', '  second', '', 'ours', 'Bash ls']);
  expect(pastLog([entry], {}, 100)).toEqual(heard);
  expect(pastLog([entry], { task: '7' }, 2)).toEqual(heard.slice(3, 5));
  expect(pastLog([entry], { run: 'r2' }, 100)).toEqual(heard.slice(5));
  expect(['r1', 'r2', 'r3'].map((run) => log.agentEvents(run))).toEqual([2, 1, 0]);
});

test('the past of several instances is merged by time, past the lines of other programs', () => {
  const [api, web] = [logged('api'), logged('web')];
  const add = ({ entry }, text) => appendFileSync(join(entry.stateDir, 'dispatcher.log'), `${text}\n`);
  for (let second = 1; second <= 6; second++) {
    add(second % 2 ? api : web, `2026-01-01T00:00:0${second}.000Z info    [-] ${second}`);
    add(api, 'x'.repeat(100_000));
  }
  expect(texts(pastLog([api.entry, web.entry], {}, 4))).toEqual(['3', '4', '5', '6']);
});

test('the log rotates and keeps three older files, which still count as its past', () => {
  const { entry, log } = logged();
  for (let round = 1; round <= 5; round++) {
    log.write({ task: '7', kind: 'info', text: `round ${round}` });
    fill(log);
  }
  expect(readdirSync(entry.stateDir)).toEqual(['dispatcher.log.1', 'dispatcher.log.2', 'dispatcher.log.3']);
  expect(texts(pastLog([entry], { task: '7' }, 10))).toEqual(['round 3', 'round 4', 'round 5']);
});

test('a log that cannot be written says so once, and its lines still reach the listener', () => {
  const { entry, heard, log } = logged();
  mkdirSync(join(entry.stateDir, 'dispatcher.log'));
  for (const text of ['one', 'two']) log.write({ kind: 'info', text });
  expect(texts(heard)).toEqual([expect.stringContaining('Cannot write the log'), 'one', 'two']);
});

test('following gives every line once, across rotations and for an instance that joins', async () => {
  const { entry, log } = logged();
  const say = (text, to = log) => to.write({ task: '7', kind: 'said', text });
  const [entries, seen] = [[entry], []];
  say('past');
  const onLines = (lines) => seen.push(...texts(lines));
  onTestFinished(followLog({ entries: () => entries, scope: { task: '7' }, past: 10, onLines }));
  for (const text of ['before', 'between']) {
    say(text);
    fill(log);
  }
  say('after');
  await expect.poll(() => seen).toEqual(['past', 'before', 'between', 'after']);
  const web = logged('web');
  say('joined', web.log);
  entries.push(web.entry);
  await expect.poll(() => seen.slice(4)).toEqual(['joined']);
});
