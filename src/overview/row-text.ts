// A task's row in words, the same in `status`, the digest and the console.
import type { DeliveryRow, TaskRow } from './rows.ts';

const TESTS = { passed: 'tests pass', 'not-run': 'no tests', 'base-fails': 'not verified' };
const CHECKS = { passing: 'checks pass', pending: 'checks pending', failing: 'checks fail', none: '', unreadable: '' };
const REVIEWS = {
  approved: 'approved',
  'changes-requested': 'changes requested',
  passed: 'reviewer passed',
  unverified: 'no verdict',
};

/** Why it is where it is; or for work that only waits to be merged, what it is. */
export function rowText({ group, reason, cause, delivery }: TaskRow): string {
  if (group === 'ready' && delivery) return [...deliveryFacts(delivery), delivery.headline].filter(Boolean).join(' · ');
  return cause ? `${reason.replace(/\.$/, '')}: ${cause}` : reason;
}

export function deliveryFacts({ size, tests, checks, review, conflicts, buildsOn, merged }: DeliveryRow): string[] {
  return [
    merged && 'merged',
    conflicts && 'conflicts',
    buildsOn && `on ${buildsOn.join(', ')}`,
    size && `+${size.added} −${size.removed}`,
    tests && TESTS[tests],
    checks && CHECKS[checks],
    review && REVIEWS[review],
  ].flatMap((fact) => fact || []);
}
