import fc from 'fast-check';
import { expect, test } from 'vitest';
import { auditBoard } from '../../src/board/audit.ts';
import { requireTask } from '../../src/board/tasks.ts';
import { Refusal } from '../../src/text/errors.ts';
import { HOUR } from '../../src/text/time.ts';
import { scratch } from '../support/scratch.ts';
import { act, create, review, submit } from './boards.ts';

const AGENTS = {
  user: { level: 4, family: 'human' },
  codex: { level: 4, family: 'gpt' },
  workbuddy: { level: 3, family: 'glm' },
  trae: { level: 2, family: 'glm' },
};

/** The manual's table, written again with no use of the product's: the changes, or nothing where it forbids the move. */
function expected(task, action, actor, now) {
  const is = (...states) => states.includes(task.status);
  const user = actor === 'user';
  const executor = actor === task.executor;
  const unfinished = !is('done', 'cancelled', 'superseded', 'archived');
  const working = is('claimed') && executor && !task.paused;
  const able = AGENTS[actor].level >= task.level;
  const independent = user || (able && (task.level < 3 || AGENTS[actor].family !== AGENTS[task.executor]?.family));
  const mayReview = is('awaiting_review') && !executor && independent;
  const lease = { until: now + 2 * HOUR, paused: false };
  const open = { status: 'open', executor: undefined, passed: false };
  return {
    activate: is('awaiting_user_approval') && user && !task.passed && open,
    claim: is('open') && able && { status: 'claimed', executor: actor, ...lease },
    renew: working && lease,
    submit: working && { status: 'awaiting_review' },
    block: is('claimed') && executor && { status: 'blocked' },
    pass: mayReview && { status: task.governance ? 'awaiting_user_approval' : 'done', passed: true },
    fail: mayReview && { status: task.fails > 0 ? 'dlq' : 'claimed', fails: task.fails + 1, ...lease },
    approve: is('awaiting_user_approval') && user && task.passed && { status: 'done' },
    requeue: ((is('claimed', 'blocked') && (executor || user)) || (is('dlq') && user)) && open,
    pause: is('claimed') && (executor || user) && !task.paused && { paused: true },
    resume: is('claimed') && (executor || user) && task.paused && lease,
    stop: is('claimed') && (executor || user) && { status: 'dlq' },
    reopen: unfinished && user && { ...open, fails: 0, expiries: 0 },
    waive: is('open') && user && {},
    sweep: is('claimed') &&
      !task.paused &&
      task.until <= now && { ...(task.expiries > 0 ? { status: 'dlq' } : open), expiries: task.expiries + 1 },
    cancel: unfinished && (user || (is('open') && actor === 'trae')) && { status: 'cancelled' },
    supersede: unfinished && user && { status: 'superseded' },
    archive: is('done', 'cancelled', 'superseded') && user && { status: 'archived' },
  }[action];
}

function perform(root, id, action, actor, now) {
  if (action === 'submit') return submit(root, id, actor, { now });
  if (action === 'pass' || action === 'fail') return review(root, id, actor, action, { now });
  return act(root, id, action, actor, { reason: 'because', replacementTask: 'spare' }, { now });
}

const RARE = 'renew block requeue pause stop reopen waive sweep cancel supersede archive'.split(' ');
const ONWARD = 'activate claim resume submit pass fail approve'.split(' ');
const MOVES = [...RARE, ...ONWARD].flatMap((action) => Object.keys(AGENTS).map((actor) => ({ action, actor })));

test('random moves are granted exactly where the table allows, and nobody passes their own work', {
  timeout: 240_000,
}, async () => {
  const root = scratch();
  await create(root, 'spare');
  const granted = new Set();
  let [count, ownReviews] = [0, 0];
  // Moves drawn blindly are nearly all refused, so most are drawn from those that lead somewhere.
  const step = fc.record({
    pool: fc.constantFrom('any', 'any', 'allowed', 'onward', 'onward', 'own'),
    pick: fc.nat(9999),
    hours: fc.constantFrom(0, 0, 3),
  });
  const walk = fc.noBias(
    fc.tuple(fc.integer({ min: 1, max: 4 }), fc.boolean(), fc.array(step, { minLength: 20, maxLength: 20 })),
  );

  await fc.assert(
    fc.asyncProperty(walk, async ([level, governance, steps]) => {
      const id = `T${count++}`;
      await create(root, id, { complexity: `L${level}`, governance });
      const task = { level, governance, status: governance ? 'awaiting_user_approval' : 'open', fails: 0, expiries: 0 };
      let now = Date.now();
      for (const { pool, pick, hours } of steps) {
        now += hours * HOUR;
        const allowed = MOVES.filter(({ action, actor }) => expected(task, action, actor, now));
        const onward = allowed.filter(({ action }) => ONWARD.includes(action));
        const own = task.status === 'awaiting_review' ? [{ action: 'pass', actor: task.executor }] : onward;
        const moves = [{ any: MOVES, allowed, onward, own }[pool], MOVES].find((each) => each.length > 0);
        const { action, actor } = moves[pick % moves.length];
        // After a failed review, or a resume by another, resuming only marks the start of work: the table is silent.
        if (action === 'resume' && requireTask(root, id).state.idle === 'returned') continue;
        if (action === 'pass' && actor === task.executor && task.status === 'awaiting_review') ownReviews++;

        const change = expected(task, action, actor, now);
        const outcome = await perform(root, id, action, actor, now).catch((error) => error);
        if (outcome instanceof Error && !(outcome instanceof Refusal)) throw outcome;
        expect(outcome instanceof Refusal, `${actor} ${action} on ${JSON.stringify(task)}: ${outcome.message}`).toBe(
          !change,
        );
        if (change) granted.add(action);
        Object.assign(task, change);
        const { status, executor } = requireTask(root, id).state;
        expect([status, executor?.name]).toEqual([task.status, task.executor]);
        if (status === 'archived' && !change) break;
      }
    }),
    { seed: 20261225, numRuns: 40, endOnFailure: true },
  );
  expect([...granted].sort()).toEqual([...RARE, ...ONWARD].sort());
  expect(ownReviews).toBeGreaterThan(5);
  expect(auditBoard(root, Date.now()).faults).toEqual([]);
});
