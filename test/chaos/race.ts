import { setTimeout as sleep } from 'node:timers/promises';
import { seeded } from '../support/seeded.ts';
import { atLeast, never, noted } from './findings.ts';
import { addShellInstance, deliveredOnce, eventsOf, inWorld, nameOf, settle, tokenFor } from './trial-world.ts';

/** The first two share a login. */
const LOGINS = { a: 'shared', b: 'shared', c: 'c', d: 'd' };
const ISSUES_A_REPOSITORY = 25;

/** Four supervisors, each with a home of its own, all work on every repository while GitHub's lists lag. */
export function raceTrial({ issues: count, seed }) {
  const random = seeded(seed);
  return inWorld({ lagMs: 500 + Math.round(random() * 1000) }, async (world) => {
    const names = Array.from({ length: Math.ceil(count / ISSUES_A_REPOSITORY) }, (_, index) => `r${index}x`);
    const machines = Object.keys(LOGINS).map((name) => world.machine(name));
    const instances = machines.flatMap((machine) =>
      names.map((name) =>
        addShellInstance(world, machine, name, { GH_TOKEN: tokenFor(world, name, `${name}-${LOGINS[machine.name]}`) }),
      ),
    );
    const issues = Array.from({ length: count }, (_, index) => instances[index % names.length].queue());
    makeFirstClaimMeetARival(world.github);
    world.github.before('POST /comments', () => sleep(random() * 50));
    for (const machine of machines) machine.start('supervise');
    await settle(issues, instances);

    const results = issues.flatMap((issue) => eventsOf(issue, 'result'));
    return [
      noted('lag of lists, in ms', world.github.lagMs),
      atLeast(1, 'issues claimed by several workers', issues.filter((one) => eventsOf(one, 'claim').length > 1).length),
      ...machines.map(({ name }) =>
        noted(`  won by worker-${name}`, results.filter(({ worker }) => worker === `worker-${name}`).length),
      ),
      ...deliveredOnce(world, issues),
      never('issues without exactly one owner', issues.filter((issue) => !hasOneOwner(issue)).map(nameOf)),
    ];
  });
}

/** So that even a trial of one issue is a race. */
function makeFirstClaimMeetARival(github) {
  let first = null;
  github.before('POST /comments', ({ path }) => {
    if (first) return path === first.path && first.meet();
    return new Promise((meet) => {
      first = { path, meet };
      setTimeout(meet, 20_000).unref();
    });
  });
}

function hasOneOwner(issue) {
  const abandoned = eventsOf(issue, 'abandon').map(({ op }) => op);
  const state = eventsOf(issue, 'claim').filter(({ op }) => !abandoned.includes(op));
  return state.length === 1 && state[0].worker === eventsOf(issue, 'result')[0]?.worker;
}
