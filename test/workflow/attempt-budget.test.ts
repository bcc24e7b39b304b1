import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NO_SPEND } from '../../src/workflow/agent-result.ts';
import { recall } from '../../src/workflow/local-state.ts';
import { afterLaunch, afterOutcome } from '../../src/workflow/local-state-changes.ts';
import { nextStep } from '../../src/workflow/next-step.ts';
import { judgeAuthor } from '../../src/workflow/outcome.ts';
import { resultOf } from '../../src/workflow/result-text.ts';
import { judgeReviewer } from '../../src/workflow/review-outcome.ts';

const MAX_ATTEMPTS = 3;
const worker = { name: 'worker', model: 'claude', level: 'L4' };

const luck = fc.record({
  kind: fc.constantFrom('completed', 'completed', 'interrupted', 'usage-limit'),
  commits: fc.boolean(),
  testsPass: fc.boolean(),
  verdict: fc.constantFrom('VERDICT: PASS', 'VERDICT: FAIL', 'no idea'),
});

/** Plays the rules against an agent with this luck and checks that fail on every commit. No person does anything. */
function paidRuns(lucks, verify) {
  const reviewer = verify ? { ...worker, name: 'reviewer' } : undefined;
  const rules = { worker, reviewer, maxAttempts: MAX_ATTEMPTS, maxFeedbackRuns: 1000, fixFailingChecks: true };
  const task = { id: '1', title: 'Task', state: 'todo', kinds: [], level: 'L2' };
  const history = {
    generation: '1',
    round: '1',
    owner: 'worker',
    attempts: 0,
    rejections: 0,
    comments: [],
    answered: [],
  };
  let [stored, head, paid] = [undefined, 0, 0];
  for (const [id, { kind, commits, testsPass, verdict }] of lucks.entries()) {
    const localState = recall(stored, history);
    const step = nextStep({ task, history, localState, blockers: [] }, rules, 0);
    if (step.type !== 'run') return { paid, rests: true };
    const place = { commit: `c${head}` };
    if (commits && step.role === 'author') head++;
    const run = {
      ...{ id, task, kind: 'code', ...step, from: task.state, rejections: history.rejections, earlierPulls: [], place },
      startedAt: new Date(0).toISOString(),
      remarks: history.comments.map(({ id }) => id),
      terms: { maxAttempts: MAX_ATTEMPTS, retryDelayMs: 0, verify },
      evidence: {
        commit: `c${head}`,
        commits: Array(head).fill('x'),
        skipped: [],
        tests: { passed: testsPass, output: '' },
      },
    };
    const ending = { kind, detail: '', text: verdict, deniedTools: [], spend: NO_SPEND };
    const outcome = (step.role === 'author' ? judgeAuthor : judgeReviewer)(run, ending);
    const change = resultOf(run, outcome, 0);
    stored = afterOutcome(afterLaunch(localState, run, 0), run, outcome, 0);
    task.state = change.to;
    Object.assign(history, {
      latest: change,
      attempts: change.attempts ?? history.attempts,
      rejections: change.rejections,
      answered: [...history.answered, ...(change.answered ?? [])],
      comments: [{ id: `checks-${head}`, source: 'checks', text: 'failed' }],
    });
    if (kind !== 'usage-limit' && step.role === 'author') paid++;
  }
  return { paid, rests: false };
}

test.for([
  [false, 2 * MAX_ATTEMPTS],
  [true, 3 * MAX_ATTEMPTS],
])('whatever the agent does, the runs end without a person (review: %s)', ([verify, most]) => {
  const property = fc.property(fc.array(luck, { minLength: 80, maxLength: 80 }), (lucks) => {
    const { paid, rests } = paidRuns(lucks, verify);
    expect(rests).toBe(true);
    expect(paid).toBeLessThanOrEqual(most);
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});

test('with a reviewer, checks that never pass end the runs even if every run fixes what the reviewer found', () => {
  const good = { kind: 'completed', commits: true, testsPass: true, verdict: '' };
  const reviewed = (verdict) => [good, { ...good, verdict: `VERDICT: ${verdict}` }];
  const lucks = Array(20)
    .fill([...reviewed('FAIL'), ...reviewed('PASS')])
    .flat();

  expect(paidRuns(lucks, true).rests).toBe(true);
});
