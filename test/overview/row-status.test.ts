import { expect, test } from 'vitest';
import { rowStatusOf } from '../../src/overview/row-status.ts';
import { whyNotReady } from '../../src/workflow/readiness.ts';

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
