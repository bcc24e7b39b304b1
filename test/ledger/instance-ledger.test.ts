import { mkdirSync, readFileSync, rmdirSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fingerprint, sha256 } from '../../src/ledger/chain.ts';
import { appendToLedger, auditLedger } from '../../src/ledger/instance-ledger.ts';
import { scratch } from '../support/scratch.ts';

const append = (dir, requestId) =>
  appendToLedger(dir, { action: 'launch', actor: 'w', requestId, params: { task: '七', absent: undefined } });

test('a fingerprint is the SHA-256 of JSON with sorted keys', () => {
  expect(fingerprint({ b: [{ z: 1, y: undefined, x: null }], a: 'é' })).toBe(
    sha256('{"a":"é","b":[{"x":null,"z":1}]}'),
  );
});

test('appends made at once form one chain, and each request lands once', async () => {
  const dir = scratch();
  expect(auditLedger(dir)).toEqual({ events: 0, faults: [] });
  await Promise.all(['a', 'b', 'a', '../c', 'b'].map((id) => append(dir, id)));
  expect(auditLedger(dir)).toEqual({ events: 3, faults: [] });
});

test('an append that fails after its journal lands once, on the next write', async () => {
  const dir = scratch();
  mkdirSync(join(dir, 'events.jsonl'));
  await expect(append(dir, 'a')).rejects.toThrow(/EISDIR/);
  rmdirSync(join(dir, 'events.jsonl'));
  await append(dir, 'a');
  await append(dir, 'b');
  expect(auditLedger(dir)).toEqual({ events: 2, faults: [] });
});

test.for([
  [
    'an edit',
    (path) => writeFileSync(path, readFileSync(path, 'utf8').replace('launch', 'lunch')),
    /line 1 was edited/,
  ],
  ['a cut tail', (path) => truncateSync(path, readFileSync(path).indexOf('\n') + 1), /was cut/],
  ['deletion', rmSync, /is missing/],
])('%s shows, and later appends neither fail nor hide it', async ([, tamper, fault]) => {
  const dir = scratch();
  await append(dir, 'a');
  await append(dir, 'b');
  tamper(join(dir, 'events.jsonl'));
  expect(auditLedger(dir).faults).toEqual([expect.stringMatching(fault)]);
  await append(dir, 'c');
  expect(auditLedger(dir).faults).toHaveLength(1);
});
