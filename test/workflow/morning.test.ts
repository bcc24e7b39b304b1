import { describe, expect, test } from 'vitest';
import { digestOf, digestText } from '../../src/overview/digest.ts';
import { rowStatusOf } from '../../src/overview/row-status.ts';
import { HOUR, isoTime } from '../../src/text/time.ts';
import { causeLinesIn } from '../../src/workflow/cause-lines.ts';
import { asksForRewrite } from '../../src/workflow/feedback.ts';
import { parentsFirst } from '../../src/workflow/merge-plan.ts';
import { whyNotReady } from '../../src/workflow/readiness.ts';

const NOW = Date.parse('2026-03-04T08:00:00Z');

function delivered({ task, pull, history, check, ...more }) {
  return {
    task: { id: '2', state: 'review', kinds: [], ...task },
    history: {
      comments: [],
      answered: [],
      pull: { number: 7, state: 'open', base: 'main', ...pull },
      delivery: { tests: 'passed' },
      latest: { cause: 'delivered', summary: 'Delivered.' },
      ...history,
    },
    localState: {},
    branchCheck: { head: 'h', target: 'main', parents: [], ...check },
    ...more,
  };
}

const unverified = (cause) => ({
  delivery: { verdict: 'unverified' },
  latest: { cause, summary: 'Not verified: why.' },
});

// biome-ignore format: a table
test.for([
  ['nothing against it', {}, undefined, 'ready'],
  ['checks that still run', { pull: { checks: 'pending' } }, undefined, 'ready'],
  ['a parent to aim at', { history: { stack: { branch: 'ai/issue-1' } }, check: { target: 'ai/issue-1' } }, undefined, 'ready'],
  ['thanks', { history: { comments: [{ id: 'c', source: 'comment', text: 'LGTM' }] } }, undefined, 'ready'],
  ['a request', { history: { comments: [{ id: 'c', source: 'comment', text: 'Rename it' }] } }, 'it has feedback that is not answered yet', 'needs-you'],
  ['failing checks', { pull: { checks: 'failing' } }, 'its checks fail', 'needs-you'],
  ['requested changes', { pull: { review: 'changes-requested' } }, 'changes are requested', 'needs-you'],
  ['conflicts', { check: { conflicts: ['a', 'b', 'c', 'd'] } }, 'conflicts with main in a, b, c and 1 more', 'needs-you'],
  ['another target', { check: { target: 'release' } }, 'it aims at release, not at main', 'needs-you'],
  ['a base that fails', { history: { delivery: { tests: 'base-fails' } } }, 'not verified: the tests failed on its base too', 'needs-you'],
  ['no verdict', { history: unverified('waved-through') }, 'Not verified: why.', 'needs-you'],
  ['no verdict before a restack', { history: unverified('restacked') }, 'not verified: the reviewer gave no verdict', 'needs-you'],
  ['a parent that was dropped', { parents: [{ ref: '#1', work: { state: 'dropped' } }] }, expect.stringMatching(/^held: it builds on #1/), 'needs-you'],
  ['a closed pull request', { pull: { state: 'closed' } }, expect.stringMatching(/^PR #7 was closed/), 'needs-you'],
  ['a report', { task: { kinds: ['investigate'] } }, 'it has no commits to merge', 'needs-you'],
  ['no check yet', { branchCheck: undefined }, 'its branch has not been checked yet', 'waiting'],
  ['a run', { task: { state: 'running' } }, 'it is running, not in review', 'under-way'],
  ['a merge', { pull: { state: 'merged' } }, 'it is merged already', 'done'],
  ['a merge into its parents’ combined branch', { pull: { state: 'merged', base: 'ai-base/2' } }, 'it is merged already', 'needs-you'],
])('whether work with %s is ready, and its group while nothing is due', ([, differences, objection, group]) => {
  const situation = delivered(differences);
  const trialStatus = { base: 'main', candidates: [], faults: [] };

  expect(whyNotReady(situation, 'main')).toEqual(objection);
  expect(rowStatusOf(situation, { type: 'wait', reason: 'Delivered.' }, trialStatus, {}).group).toBe(group);
});

test.for([
  ['tests', true, 'needs-you'],
  ['conflict', true, 'waiting'],
  ['conflict', false, 'needs-you'],
  ['parent', true, 'waiting'],
])('a fault of the trial merge (%s, FIX_CONFLICTS=%s) puts work in %s', ([kind, fixConflicts, group]) => {
  const trialStatus = {
    base: 'main',
    candidates: [],
    faults: [{ id: '2', kind, reason: 'why', causeLines: ['cause'] }],
  };

  const status = rowStatusOf(delivered({}), { type: 'wait' }, trialStatus, { fixConflicts });

  expect(status).toMatchObject({ group, reason: 'why', cause: 'cause' });
});

test.for([
  ['no parents', { a: '', b: '' }, 'ab'],
  ['a chain in reverse', { c: 'b', b: 'a', a: '' }, 'abc'],
  ['a diamond', { d: 'bc', x: '', c: 'a', b: 'a', a: '' }, 'abcdx'],
  ['a parent that is not ready', { b: 'a' }, 'b'],
  ['a circle', { a: 'b', b: 'a' }, 'ba'],
])('the merge order with %s', ([, parentsById, order]) => {
  const candidates = Object.entries(parentsById).map(([id, ids]) => ({ id, parents: [...ids].map((id) => ({ id })) }));

  expect(parentsFirst(candidates).map(({ id }) => id)).toEqual([...order]);
});

test.for([
  ['Please rebase', true],
  ['Rebase on main instead of merging it', true],
  ['Rebase without changing anything else', true],
  ['Don’t merge main, but rebase', true],
  ['Squash these into one commit.', true],
  ['Fix the typo in the commit message', true],
  ['ｒｅｂａｓｅ please', true],
  ['请变基到 main', true],
  ['Rename the flag', false],
  ['Don’t rebase', false],
  ['Merge main rather than rebasing', false],
  ['Fix it, with no force-push', false],
  ['A rebase isn’t needed', false],
  ['> Shall I rebase?\nJust fix the test', false],
  ['不要变基', false],
])('whether %j asks for a rewrite: %s', ([text, asks]) => {
  expect(asksForRewrite([{ source: 'comment', text }])).toBe(asks);
  expect(asksForRewrite(['checks', 'findings'].map((source) => ({ source, text })))).toBe(false);
});

// biome-ignore format: a table
test.for([
  ['Node', "node:fs:453\n  ^\n\nError: ENOENT: no such file\n    at open (node:fs:453:20)", ['Error: ENOENT: no such file']],
  ['Python', 'FAILED test_a\r\n  File "a.py", line 3, in f\r\nKeyError: \'port\'\r\n', ["KeyError: 'port'", 'FAILED test_a']],
  ['Go', 'panic: nil map\n\nmain.f()\n\t/src/a.go:8 +0x1d', ['panic: nil map']],
  ['Rust', '   Compiling app\nerror[E0425]: cannot find value `x`', ['error[E0425]: cannot find value `x`']],
  ['a shell', '> app test\nsh: 1: vitest: not found', ['sh: 1: vitest: not found']],
  ['a line that repeats', 'TypeError: x\nTypeError: x', ['TypeError: x']],
  ['no sign of a cause', '1\n2\n3\n4\n5\n6\n', ['2', '3', '4', '5', '6']],
  ['nothing', '', []],
])('the cause in the output of %s', ([, output, lines]) => {
  expect(causeLinesIn(output)).toEqual(lines);
});

describe('the digest', () => {
  const task = (instance, id, state, more) => ({
    instance,
    id,
    ref: `#${id}`,
    title: 'T',
    state,
    reason: 'why.',
    ...more,
  });
  const ready = (instance, id, order) =>
    task(instance, id, 'review', { group: 'ready', delivery: { order, tried: true, headline: 'Does it' } });
  const run = (account, costUsd, hoursAgo) => ({ account, costUsd, endedAt: isoTime(NOW - hoursAgo * HOUR) });
  const rows = {
    instances: [
      { name: 'api', health: 'idle', accepted: [ready('api', '9', 3)] },
      { name: 'web', health: 'failing', reason: 'no token' },
    ],
    accounts: [{ name: 'work', state: 'parked', reason: 'logged out' }],
    tasks: [
      ready('web', '1', 1),
      ready('api', '1', 2),
      ready('api', '2', 1),
      task('api', '3', 'stuck', { cause: 'Error:\n ENOENT' }),
      task('api', '4', 'running'),
      task('api', '5', 'blocked'),
      task('api', '6', 'review', { group: 'done' }),
    ],
  };
  const digest = digestOf(rows, [run('work', 1, 1), run('home', 2, 11), run('work', 4, 13)], NOW - 12 * HOUR);

  test('lists what needs a person, then the merge order, then the rest, then the period’s cost', () => {
    expect(digestText(digest, NOW).replace(/since .*: /, 'since: ')).toBe(`Needs you (3)
  web: no token
  account work: parked: logged out
  api #3 T: why: Error: ENOENT

Ready to merge (4)
  api #2 T: Does it
  api #1 T: Does it
  api #9 T: Does it
  web #1 T: Does it
  They went through a trial merge in this order. Merge them with: ccloop merge --all

Under way (1)
  api #4 T: why.

Waiting (1)
  api #5 T: why.

Cost since: $3.00 in 2 runs
  home: $2.00 in 1 run
  work: $1.00 in 1 run`);
  });

  test('is cut short for a notification', () => {
    expect(digestText(digest, NOW, 1)).toContain('Ready to merge (4)\n  api #2 T: Does it\n  and 3 more\n');
  });
});
