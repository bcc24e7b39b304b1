import { describe, expect, test } from 'vitest';
import { ACCOUNT_FAILURES } from '../../src/workflow/agent-result.ts';
import { judgeMaintenance } from '../../src/workflow/maintenance-outcome.ts';
import { judgeAuthor, needsTests } from '../../src/workflow/outcome.ts';
import { resultOf } from '../../src/workflow/result-text.ts';
import { judgeReviewer } from '../../src/workflow/review-outcome.ts';
import { REPORT, SUGGESTED, suggestions } from '../support/reports.ts';
import { anAgentResult, aRun } from '../support/runs.ts';

const NO_COMMIT = { commit: 'start', commits: [] };
const NO_NEW_COMMIT = { commit: 'start' };
const PASSING = { terms: { testCommand: 'make test' }, evidence: { tests: { passed: true, output: '' } } };
const FAILING = { terms: { testCommand: 'make test' }, evidence: { tests: { passed: false, output: '2 failed' } } };
const PROBLEM = { problem: { summary: 'It left its branch.', text: 'Details.' } };
const FEEDBACK = { trigger: 'feedback', from: 'review', remarks: ['c1'] };
const CUT_SHORT = { kind: 'interrupted', detail: 'ran out of turns', text: 'Nearly there' };
const LIMITED = { kind: 'usage-limit', detail: 'usage limit' };
const PROPOSAL = '<pr-title>Trim the name</pr-title>\n<pr-body>Spaces broke it.</pr-body>';
const like = (pattern) => expect.stringMatching(pattern);

/** A row is its name, what differs from the ordinary run, `cause to [push]`, and any other fields of the outcome. */
function table(judge, rows) {
  test.for(rows)('%s', ([, { agent, interruption, ...run }, verdict, fields = {}]) => {
    const outcome = judge(aRun(run), anAgentResult(agent), interruption && { type: interruption, reason: 'asked' });

    expect(`${outcome.cause} ${outcome.to}${outcome.push ? ' push' : ''}`).toBe(verdict);
    expect(Object.fromEntries(Object.keys(fields).map((key) => [key, outcome[key]]))).toEqual(fields);
  });
}

// biome-ignore format: a table
describe('an author that completes a code task', () => table(judgeAuthor, [
  ['delivers its commits under the task’s title', {}, 'delivered review push', { attempts: 0, delivery: { title: 'Fix the login', body: like(/^- Fix it[\s\S]*Tests: not run/) } }],
  ['delivers what it proposed', { agent: { text: PROPOSAL } }, 'delivered review push', { delivery: { title: 'Trim the name', body: like(/^Spaces broke it\./) } }],
  ['says which tests passed', PASSING, 'delivered review push', { delivery: expect.objectContaining({ body: like(/`make test` passed/) }) }],
  ['says what was left out', { evidence: { skipped: ['.env'] } }, 'delivered review push', { delivery: expect.objectContaining({ body: like(/Left out.*`.env`/) }) }],
  ['goes to the reviewer first', { terms: { verify: true } }, 'delivered verifying push'],
  ['is stuck if nothing changed, whatever it claims', { evidence: NO_COMMIT, agent: { text: 'All pushed!', deniedTools: ['Bash'] } }, 'failed stuck', { summary: like(/changed nothing/), delivery: undefined }],
  ['is paused by failing tests', FAILING, 'interrupted paused push', { attempts: 1, summary: like(/attempt 1 of 3/), briefing: like(/^2 failed/m), delivery: undefined }],
  ['is a dead letter if they fail on the last attempt', { ...FAILING, attempt: 3 }, 'failed stuck push', { summary: like(/dead letter after 3 runs/) }],
  ['delivers as not verified if the base fails too', { ...FAILING, evidence: { tests: { passed: false, output: '', failingBase: 'red' } } }, 'delivered review push', { attempts: 0, summary: like(/not verified/) }],
  ['pushes nothing that a hook refused', { evidence: { objection: { by: 'pre-push', output: 'No.' } } }, 'interrupted paused', { briefing: like(/pre-push[\s\S]*No\./) }],
  ['needs no change', { evidence: NO_COMMIT, terms: { verify: true }, agent: { text: '<no-change>It works.</no-change>' } }, 'answered review', { answer: 'It works.' }],
  ['delivers its commits although it says that it needs no change', { agent: { text: '<no-change>It works.</no-change>' } }, 'delivered review push'],
  ['is stuck on a problem with its work', { evidence: PROBLEM }, 'failed stuck', PROBLEM.problem],
]));

// biome-ignore format: a table
describe('an author that does not complete', () => table(judgeAuthor, [
  ['is paused with its commits', { agent: CUT_SHORT }, 'interrupted paused push', { attempts: 1, briefing: like(/out of turns/) }],
  ['is a dead letter on the last attempt', { agent: CUT_SHORT, attempt: 3 }, 'failed stuck push', { summary: like(/dead letter after 3 runs/) }],
  ['is stuck with no commit', { agent: CUT_SHORT, evidence: NO_COMMIT }, 'failed stuck'],
  ...ACCOUNT_FAILURES.map((kind) => [`goes back unspent on ${kind}`, { agent: { kind }, attempt: 3, evidence: NO_COMMIT }, 'postponed todo', { attempts: 2 }]),
  ['is paused by a limit after a commit', { agent: LIMITED }, 'postponed paused push', { attempts: 0 }],
  ['is paused by a limit after edits', { agent: LIMITED, evidence: { ...NO_COMMIT, backup: { id: 'b', files: ['a'] } } }, 'postponed paused'],
  ['goes back to review on a limit before any change', { ...FEEDBACK, agent: LIMITED, evidence: NO_NEW_COMMIT }, 'postponed review', { answered: undefined }],
  ['is stopped by the operator', { interruption: 'stop' }, 'stopped stuck', { attempts: 1 }],
  ['is paused by the operator', { interruption: 'pause' }, 'paused paused push', { attempts: 0 }],
  ['is suspended with its instance', { interruption: 'suspend', evidence: NO_COMMIT }, 'postponed todo', { attempts: 0 }],
]));

// biome-ignore format: a table
describe('a feedback run', () => table(judgeAuthor, [
  ['delivers a new commit with its answer', { ...FEEDBACK, agent: { text: `Renamed.\n${PROPOSAL}` } }, 'delivered review push', { answer: 'Renamed.', answered: ['c1'], attempts: 0 }],
  ['only answers with no new commit', { ...FEEDBACK, evidence: NO_NEW_COMMIT, agent: { text: 'It is faster.' } }, 'answered review', { answer: 'It is faster.', answered: ['c1'] }],
  ['says that there was no answer', { ...FEEDBACK, evidence: NO_NEW_COMMIT, agent: { text: '' } }, 'answered review', { answer: like(/no answer/) }],
  ['only answers when resumed on the reviewed commit', { ...FEEDBACK, from: 'paused', reviewed: 'start', evidence: NO_NEW_COMMIT }, 'answered review'],
  ['delivers what it committed before it was resumed', { ...FEEDBACK, from: 'paused', reviewed: 'older', evidence: NO_NEW_COMMIT }, 'delivered review push'],
  ['only answers on the empty branch that follows a merge', { ...FEEDBACK, from: 'paused', reviewed: 'older', evidence: NO_COMMIT }, 'answered review'],
  ['stays counted if checks started it', { ...FEEDBACK, trigger: 'checks', attempt: 2 }, 'delivered review push', { attempts: 2 }],
  ['answers nothing while tests fail', { ...FEEDBACK, ...FAILING }, 'interrupted paused push', { answered: undefined }],
]));

const asked = {
  ...FEEDBACK,
  kind: 'investigate',
  suggested: SUGGESTED.map(({ title }) => ({ title, created: false })),
};
// biome-ignore format: a table
describe('a report', () => table(judgeAuthor, [
  ['is delivered, and its commits are not', { kind: 'investigate', agent: { text: REPORT } }, 'delivered review', { report: REPORT, followUps: [] }],
  ['carries its suggestions', { kind: 'test', agent: { text: `${REPORT}\n\n${suggestions()}` } }, 'delivered review', { followUps: SUGGESTED.map(({ type, ...rest }) => ({ ...rest, kind: type })) }],
  ['is sent back if hollow', { kind: 'investigate' }, 'interrupted paused', { briefing: like(/falls short/), report: undefined }],
  ['is stuck if hollow again', { kind: 'investigate', attempt: 2 }, 'failed stuck', { summary: like(/falls short/), report: undefined }],
  ['is stuck if cut short', { kind: 'investigate', agent: CUT_SHORT }, 'failed stuck'],
  ['is not replaced by an answer that repeats its list', { ...asked, agent: { text: `Yes.\n\n${suggestions()}` } }, 'answered review', { answer: 'Yes.', report: undefined }],
  ['is replaced by an answer with new suggestions', { ...asked, suggested: [], agent: { text: `Yes.\n\n${suggestions()}` } }, 'answered review', { report: like(/^Yes\.[\s\S]*Use a join/) }],
]));

test.for([
  ['a completed run with commits', {}, {}, true],
  ['a run that was cut short', {}, CUT_SHORT, false],
  ['a run with no commit', { evidence: NO_COMMIT }, {}, false],
  ['an answer', { ...FEEDBACK, evidence: NO_NEW_COMMIT }, {}, false],
  ['a report', { kind: 'investigate' }, {}, false],
])('whether tests are run on %s', ([, run, agent, expected]) => {
  expect(needsTests({ ...aRun(run), ending: anAgentResult(agent) })).toBe(expected);
});

test.for([
  ['changes nothing', { evidence: NO_COMMIT }, {}],
  ['fails its tests', FAILING, {}],
  ['is cut short', {}, CUT_SHORT],
  ['meets a limit', {}, LIMITED],
  ['has a problem', { evidence: PROBLEM }, {}],
  ['is delivered', {}, {}],
  ['writes a hollow report', { kind: 'investigate' }, {}],
])('the last words and denied tools of a run that %s are published once', ([, fields, agent]) => {
  const run = {
    ...aRun(fields),
    ending: anAgentResult({ ...agent, text: 'Postgres or SQLite?', deniedTools: ['Bash'] }),
  };
  const { answer = '', text } = resultOf(run, judgeAuthor(run, run.ending), 0);
  expect(`${answer}${text}`.match(/Postgres or SQLite|denied.*Bash/g)).toHaveLength(2);
});

const [PASS, FAIL] = [{ text: 'VERDICT: PASS' }, { text: 'VERDICT: PASS\n\nNo: it drops a row.\n\n**VERDICT: FAIL**' }];
// biome-ignore format: a table
describe('a reviewer', () => table(judgeReviewer, [
  ['passes a commit', { agent: PASS, rejections: 1 }, 'passed review', { summary: like(/passed commit start/), rejections: 0 }],
  ['passes a report', { agent: PASS, kind: 'investigate' }, 'passed review', { summary: like(/passed the report/) }],
  ['sends the work back with its findings', { agent: FAIL }, 'rejected paused', { rejections: 1, briefing: like(/drops a row/) }],
  ['makes a dead letter the second time', { agent: FAIL, rejections: 1 }, 'rejected stuck', { summary: like(/dead letter/), text: like(/drops a row/) }],
  ['is asked again after no verdict', {}, 'unverified verifying'],
  ['is given up on after two', { attempt: 2 }, 'unverified review', { summary: 'Not verified: the reviewer gave no verdict.' }],
  ['passes nothing if cut short', { agent: { ...CUT_SHORT, ...PASS } }, 'unverified verifying'],
  ['waits out a limit', { agent: LIMITED, attempt: 2 }, 'postponed verifying'],
  ['waits out a pause', { agent: PASS, interruption: 'pause' }, 'postponed verifying'],
  ['is stopped at no cost to the author’s attempts', { interruption: 'stop' }, 'stopped stuck', { attempts: undefined }],
]));

const SYNC = { kind: 'maintain', pull: { number: 7, url: 'url' }, strategy: 'rebase' };
// biome-ignore format: a table
describe('maintenance', () => table((run, _agent, interruption) => judgeMaintenance({ ...run, ...SYNC }, interruption), [
  ['pushes what it synced', PASSING, 'delivered review push', { summary: 'Synced PR #7 with main by rebase.', text: like(/`make test` passed/) }],
  ['pushes nothing if up to date', { evidence: NO_NEW_COMMIT }, 'delivered review', { summary: like(/up to date/) }],
  ['is stuck at once on failing tests', FAILING, 'failed stuck', { text: like(/^2 failed/m) }],
  ['is stuck at once on a problem', { evidence: PROBLEM }, 'failed stuck', PROBLEM.problem],
  ['is stopped by the operator', { interruption: 'stop' }, 'stopped stuck'],
  ['goes back when paused', { interruption: 'pause' }, 'postponed todo'],
]));
