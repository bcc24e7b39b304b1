import { describe, expect, test } from 'vitest';
import { dayOf, HOUR, isoTime } from '../../src/text/time.ts';
import { blankLocalState } from '../../src/workflow/local-state.ts';
import { nextStep, stepWithoutHistory } from '../../src/workflow/next-step.ts';

const NOW = Date.parse('2026-03-04T12:00:00Z');
const [EARLIER, LATER] = [isoTime(NOW - HOUR), isoTime(NOW + HOUR)];
const WORKER = { name: 'me', model: 'claude', level: 'L3' };
const REVIEWER = { name: 'checker', model: 'sonnet', level: 'L3' };

const lease = (worker, expiresAt) => ({ lease: { worker, op: 'op', expiresAt } });
const latest = (cause, to) => ({ latest: { cause, to, summary: 'As recorded.', at: EARLIER } });
const said = (text, source = 'comment') => ({ id: text, source, author: 'boss', at: EARLIER, text });
const proposal = (more) => ({ id: 'p', items: [{ title: 'Fix it' }], approved: [], created: [], replies: [], ...more });
const feedbackRunOn = (time) => ({ followUps: [{ run: 'r', day: dayOf(time) }] });

const DELAYED = { delay: { until: LATER, reason: 'the tests failed' } };
const EDITED = { unapprovedBy: 'visitor' };
const CLOSED = { pull: { number: 2, state: 'closed' } };
const REQUEST = { comments: [said('Make it blue')] };
const RED = { comments: [said('lint: failure', 'checks')] };

function situationOf(state, { task, history, local, blockers = [], rules, ...more }) {
  return {
    task: { id: '1', state, kinds: [], level: 'L2', ...task },
    history: { owner: 'me', attempts: 0, expiries: 0, rejections: 0, comments: [], answered: [], ...history },
    localState: { ...blankLocalState({ life: '1', round: '1' }), ...local },
    blockers,
    ...more,
    rules: {
      fixConflicts: true,
      worker: WORKER,
      reviewer: REVIEWER,
      maxAttempts: 3,
      maxFeedbackRuns: 1,
      fixFailingChecks: true,
      ...rules,
    },
  };
}

function inWords(step) {
  if (step.type === 'run')
    return `run ${step.role} for ${step.trigger}, attempt ${step.attempt}${step.byGit ? ', by git' : ''}`;
  if (step.type === 'record') return `${step.move.cause} to ${step.move.to}: ${step.reason}`;
  return step.type === 'wait' ? `wait: ${step.reason}` : `create ${step.numbers}`;
}

/** A row is its name, what differs from an ordinary task of this worker, the step, and any other fields of its move. */
function when(state, rows) {
  describe(`a task in ${state}`, () =>
    test.for(rows)('%s', ([, differences, expected, move]) => {
      const { rules, ...situation } = situationOf(state, differences);
      const step = nextStep(situation, rules, NOW);

      expect(inWords(step)).toMatch(expected);
      if (move) expect(step.move).toMatchObject(move);
    }));
}

// biome-ignore format: a table
when('todo', [
  ['is run', {}, 'run author for task, attempt 1'],
  ['needs no agent for a sync', { task: { kinds: ['maintain'] } }, 'run maintenance'],
  ['waits for a stronger worker', { task: { level: 'L4' } }, 'wait: needs level L4, and me is L3'],
  ['waits if its tracker bars it', { task: { barred: 'needs a GPU' } }, 'wait: needs a GPU'],
  ['is refused with two kinds', { task: { kinds: ['code', 'test'] } }, /^refused to stuck: .*\(code, test\)/],
  ['is blocked by its dependencies', { blockers: ['#2 is open'] }, 'blocked to blocked', { text: '- #2 is open' }],
  ['waits while another claims it', { history: lease('other', LATER) }, 'wait: other is claiming it'],
  ['is run once that claim expired', { history: lease('other', EARLIER) }, 'run author'],
  ['is refused after an outsider’s edit', { history: EDITED }, 'refused to stuck: visitor is not trusted'],
  ['keeps its attempts', { local: { attempts: 2 } }, 'attempt 3'],
  ['is a dead letter with none left', { local: { attempts: 3 } }, 'refused to stuck: Dead letter: 3 runs in a row did not deliver'],
  ['waits out a delay', { local: DELAYED }, /^wait: next try at .*: the tests failed/],
]);

// biome-ignore format: a table
when('blocked', [
  ['stays if a person blocked it', {}, 'wait: blocked by a person'],
  ['names what it waits for', { history: { blockedByCcloop: true }, blockers: ['a', 'b'] }, 'wait: a; b'],
  ['is queued again with its counts', { history: { blockedByCcloop: true, attempts: 2, branch: 'b' } }, 'unblocked to todo', { attempts: 2, branch: 'b' }],
]);

// biome-ignore format: a table
when('running', [
  ['is left alone with no claim', {}, 'wait: ownerless'],
  ['is left to its worker', { history: lease('other', LATER) }, 'wait: other has it'],
  ['is left to a namesake', { history: lease('me', LATER) }, 'wait: claimed under this name, but not from here'],
  ['is requeued when its claim expires', { history: { ...lease('other', EARLIER), attempts: 1 } }, 'expired to todo', { expiries: 1, attempts: 1 }],
  ['is stuck the second time', { history: { ...lease('other', EARLIER), expiries: 1 } }, 'expired to stuck', { expiries: 2 }],
]);

// biome-ignore format: a table
when('paused', [
  ['is resumed by its owner', { local: { attempts: 1 } }, 'run author for task, attempt 2'],
  ['is resumed for what started it', { local: { trigger: 'feedback' } }, 'run author for feedback'],
  ['is left alone with no owner', { history: { owner: undefined } }, 'wait: ownerless'],
  ['is left to its owner', { history: { owner: 'other' } }, 'wait: waits for its owner, other'],
  ['stays if the operator paused its run', { history: latest('paused', 'paused') }, 'wait: paused by the operator'],
  ['stays if the operator paused it between runs', { history: latest('pause', 'paused') }, 'wait: paused by the operator'],
  ['is not resumed on a closed pull request', { history: CLOSED }, 'wait: PR #2 was closed'],
  ['is refused after an outsider’s edit', { history: EDITED }, 'refused to stuck'],
  ['is a dead letter with no attempts left', { local: { attempts: 3 } }, 'refused to stuck: Dead letter'],
  ['waits out a delay', { local: DELAYED }, 'wait: next try at'],
  ['is resumed after it', { local: { delay: { until: EARLIER, reason: '' } } }, 'run author'],
]);

// biome-ignore format: a table
when('verifying', [
  ['is reviewed', {}, 'run reviewer for task, attempt 1'],
  ['counts the reviews with no verdict', { local: { verdictless: 1 } }, 'run reviewer for task, attempt 2'],
  ['waits out a delay', { local: DELAYED }, 'wait: next try at'],
  ['is left to its owner’s reviewer', { history: { owner: 'other', ...lease('other', LATER) } }, 'wait: with the reviewer of other'],
  ['expires if that owner is gone', { history: { owner: 'other', ...lease('other', EARLIER) } }, 'expired to todo'],
  ['does not expire under its own owner', { history: lease('me', EARLIER) }, 'run reviewer'],
  ['is left alone with no owner', { history: { owner: undefined } }, 'wait: ownerless'],
  ['is refused after an outsider’s edit', { history: EDITED }, 'refused to stuck'],
  ['is not verified on a closed pull request', { history: CLOSED }, 'waved-through to review: Not verified: its pull request was closed'],
  ['is not verified with no reviewer', { rules: { reviewer: undefined } }, 'waved-through to review: Not verified: no reviewer'],
  ['is not verified by its author', { rules: { reviewer: WORKER } }, /^waved-through.*nobody reviews their own/],
  ['is not verified above the reviewer’s level', { rules: { reviewer: { ...REVIEWER, level: 'L1' } } }, /^waved-through.*reviews up to L1/],
  ['is not verified at L3 by the same family', { task: { level: 'L3' } }, /^waved-through.*another model family/],
  ['is reviewed at L3 by another', { task: { level: 'L3' }, rules: { reviewer: { ...REVIEWER, model: 'codex' } } }, 'run reviewer'],
  ['is not verified if its tracker bars the reviewer', { task: { barred: 'needs a GPU' } }, /^waved-through.*needs a GPU/],
]);

// biome-ignore format: a table
when('review', [
  ['waits for a person', {}, 'wait: waits for a person'],
  ['shows its result', { history: latest('delivered', 'review') }, 'wait: As recorded.'],
  ['is left alone with no owner', { history: { ...REQUEST, owner: undefined } }, 'wait: ownerless'],
  ['leaves feedback to its owner', { history: { ...REQUEST, owner: 'other' } }, 'wait: waits for a person'],
  ['takes no feedback on a sync', { history: REQUEST, task: { kinds: ['maintain'] } }, 'wait: waits for a person'],
  ['is run for a request, with its attempts back', { history: REQUEST, local: { attempts: 3 } }, 'run author for feedback, attempt 1'],
  ['is not run for it twice', { history: { ...REQUEST, answered: ['Make it blue'] } }, 'wait: waits for a person'],
  ['is not run for thanks', { history: { comments: [said('Thanks!')] } }, 'wait: waits for a person'],
  ['is not run on a closed pull request', { history: { ...REQUEST, ...CLOSED } }, 'wait: PR #2 was closed'],
  ['is refused after an outsider’s edit', { history: { ...REQUEST, ...EDITED } }, 'refused to stuck'],
  ['waits once the day’s feedback runs are used', { history: REQUEST, local: feedbackRunOn(NOW) }, 'wait: feedback waits for tomorrow: MAX_FOLLOW_UPS'],
  ['is run the next day', { history: REQUEST, local: feedbackRunOn(NOW - 24 * HOUR) }, 'run author for feedback'],
  ['is run for failing checks, which count', { history: RED, local: { attempts: 1 } }, 'run author for checks, attempt 2'],
  ['is a dead letter if they never pass', { history: RED, local: { attempts: 3 } }, /^refused to stuck: .*did not make the checks pass/],
  ['is not run for them if that is off', { history: RED, rules: { fixFailingChecks: false } }, 'wait: waits for a person'],
  ['is run for a request beside them', { history: { comments: [...RED.comments, ...REQUEST.comments] }, local: { attempts: 3 } }, 'run author for feedback, attempt 1'],
  ['creates the follow-ups that are ticked', { history: { proposal: proposal({ approved: [1] }) } }, 'create 1'],
  ['creates them once', { history: { proposal: proposal({ approved: [1], created: [1] }) } }, 'wait: waits for a person'],
  ['creates those that a reply confirms', { history: { comments: [said('create follow-up 1')], proposal: proposal({ replies: ['create follow-up 1'] }) } }, 'create 1'],
  ['says that a number is not listed', { history: { comments: [said('create follow-up 4')], proposal: proposal({ replies: ['create follow-up 4'] }) } }, 'follow-ups to review: Nothing was created', { answered: ['create follow-up 4'] }],
]);

const checked = (more) => ({ branchCheck: { head: 'h', target: 'main', targetKey: 'new', parents: [], ...more } });
const tried = (by, targetKey = 'new') => ({ updateTried: { by, targetKey } });
const CONFLICTS = checked({ conflicts: ['a.txt'] });
const BEHIND = checked({ isBehind: true });
const STACKED = { stack: { branch: 'ai/issue-1', commits: ['c'], parents: ['#1'] } };

// biome-ignore format: a table
when('review', [
  ['is left alone if it merges cleanly', checked(), 'wait: waits for a person'],
  ['has the agent resolve conflicts', CONFLICTS, 'run author for update, attempt 1'],
  ['only shows them if that is off', { ...CONFLICTS, rules: { fixConflicts: false } }, 'wait: conflicts with main in a.txt'],
  ['asks once for a commit of the base', { ...CONFLICTS, local: tried('agent') }, /^wait: .*the agent did not resolve that/],
  ['asks again for the next', { ...CONFLICTS, local: { ...tried('agent', 'old'), attempts: 1 } }, 'run author for update, attempt 2'],
  ['is a dead letter if conflicts stay', { ...CONFLICTS, local: { attempts: 3 } }, /^refused to stuck: .*did not resolve its conflicts/],
  ['keeps conflicts to the day’s limit', { ...CONFLICTS, local: feedbackRunOn(NOW) }, /^wait: conflicts .*waits for tomorrow/],
  ['answers a request before conflicts', { ...CONFLICTS, history: REQUEST }, 'run author for feedback'],
  ['resolves conflicts before failing checks', { ...CONFLICTS, history: RED }, 'run author for update'],
  ['leaves conflicts to its owner', { ...CONFLICTS, history: { owner: 'other' } }, 'wait: waits for a person'],
  ['follows a parent by git, whatever the limits', { ...BEHIND, local: { ...feedbackRunOn(NOW), attempts: 3 }, rules: { fixConflicts: false } }, /for update.*by git$/],
  ['has the agent follow where git could not', { ...BEHIND, local: tried('git') }, /for update, attempt 1$/],
  ['is retargeted when its parent is merged', { ...checked(), history: STACKED }, 'retargeted to review', { stack: { branch: 'main', parents: [] } }],
  ['is held by a parent that was closed', { ...BEHIND, history: REQUEST, parents: [{ ref: '#1', work: { state: 'dropped' } }] }, 'wait: held: it builds on #1'],
  ['shows that it is merged', { ...CONFLICTS, history: { pull: { state: 'merged', base: 'develop' } } }, 'wait: merged into develop'],
]);

// biome-ignore format: a table
when('stuck', [
  ['shows why', { history: { ...REQUEST, ...latest('failed', 'stuck') } }, 'wait: As recorded.'],
  ['says if a person put it there', { history: latest('delivered', 'review') }, 'wait: marked stuck by a person'],
]);

test.for([
  ['a queued task', 'todo', {}, 'run author for task, attempt 1'],
  ['one above the worker’s level', 'todo', { task: { level: 'L4' } }, 'wait: needs level L4, and me is L3'],
  ['one with dependencies', 'todo', { blockers: ['#2 is open'] }, undefined],
  ['one with two kinds', 'todo', { task: { kinds: ['code', 'test'] } }, undefined],
  ['one that is not queued', 'paused', {}, undefined],
])('the step that %s gets without its history', ([, state, differences, expected]) => {
  const { task, blockers, rules } = situationOf(state, differences);
  const step = stepWithoutHistory(task, blockers, rules);

  expect(step && inWords(step)).toBe(expected);
});
